import { expect, test } from "vitest";

import { classCodes } from "./classes";
import { keyName } from "./table";

const plain = { shiftKey: false, ctrlKey: false, metaKey: false, altKey: false };

test.each([
  ["QWERTY", { key: "j", code: "KeyJ" }, "J"],
  ["Caps Lock", { key: "J", code: "KeyJ" }, "J"],
  ["Dvorak", { key: "j", code: "KeyC" }, "J"],
  ["Russian", { key: "о", code: "KeyJ" }, "J"],
  ["Arabic", { key: "لا", code: "KeyB" }, "B"],
  ["an input method", { key: "Process", code: "KeyK" }, "K"],
  ["AZERTY", { key: "&", code: "Digit1" }, "1"],
  ["AZERTY", { key: "?", code: "KeyM", shiftKey: true }, "?"],
  ["Russian", { key: "?", code: "Digit7", shiftKey: true }, "?"],
  ["QWERTZ", { key: "z", code: "KeyY", ctrlKey: true }, "Mod+Z"],
  ["a Mac", { key: "z", code: "KeyZ", metaKey: true, shiftKey: true }, "Mod+Shift+Z"],
  ["the number pad", { key: "4", code: "Numpad4" }, "4"],
  ["QWERTY", { key: "!", code: "Digit1", shiftKey: true }, "Shift+1"],
  ["QWERTY", { key: "+", code: "Equal", shiftKey: true }, "+"],
  ["QWERTY", { key: " ", code: "Space" }, "Space"],
  ["QWERTY", { key: "ArrowLeft", code: "ArrowLeft", altKey: true }, "Alt+ArrowLeft"],
])("on %s, %o is %s", (_, press, name) => {
  expect(keyName({ ...plain, ...press })).toBe(name);
});

test("classes keep a single key for as long as they can", () => {
  expect(classCodes(4)).toEqual(["1", "2", "3", "4"]);
  expect(classCodes(10).slice(7)).toEqual(["8", "90", "91"]);
  expect(classCodes(40).slice(4, 7)).toEqual(["5", "60", "61"]);
  expect(classCodes(40).at(-1)).toBe("94");
});

test("no class's code begins another's", () => {
  for (let count = 1; count <= 120; count++) {
    const codes = classCodes(count);
    const clear = codes.filter((code) => codes.filter((it) => it.startsWith(code)).length === 1);
    expect(clear).toHaveLength(count);
  }
});

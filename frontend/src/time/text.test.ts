import fc from "fast-check";
import { expect, test } from "vitest";

import { lengthText, parseTime, timeText } from "./text";

test.each([
  [0, 3, "0:00.000"],
  [62_500, 3, "1:02.500"],
  [59_999, 1, "0:59.9"],
  [3_602_007, 3, "1:00:02.007"],
  [3_599_999, 0, "59:59"],
])("%i ms with %i decimals reads %s", (time_ms, decimals, text) => {
  expect(timeText(time_ms, decimals)).toBe(text);
});

test.each([
  [42, "0.04 s"],
  [1999, "1.9 s"],
  [2000, "2 s"],
  [60_000, "1 min"],
  [184_000, "3 min 4 s"],
  [3_720_000, "1 h 2 min"],
])("a length of %i ms reads %s", (length_ms, text) => {
  expect(lengthText(length_ms)).toBe(text);
});

test.each(["62.5", " 62,5 s", "1:02.5", "1:2.50", "00:01:02.500"])("%s is 62,500 ms", (text) => {
  expect(parseTime(text)).toBe(62_500);
});

test.each(["", ".", "s", "-1", "1:60", "1:2:3:4", "1e3", "soon"])("'%s' is no time", (text) => {
  expect(parseTime(text)).toBeNull();
});

test("a time reads back as it was written", () => {
  fc.assert(
    fc.property(fc.nat(100_000_000), (time_ms) => parseTime(timeText(time_ms)) === time_ms),
    { seed: 1 },
  );
});

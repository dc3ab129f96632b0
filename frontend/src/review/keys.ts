import { byId, element, find } from "../dom/elements";
import { ClassPicker } from "../keys/classes";
import type { Binding } from "../keys/table";
import type { Desk } from "./desk";
import type { Flow } from "./flow";
import type { Names } from "./names";
import type { Scores } from "./scores";
import type { Selecting } from "./selecting";

interface Parts {
  desk: Desk;
  flow: Flow;
  selecting: Selecting;
  names: Names;
  scores: Scores;
}

/** Fills the palette, and gives the keys that rule. */
export function rulingKeys({ desk, flow, scores }: Parts): Binding[] {
  const palette = byId("classes");
  const picker = new ClassPicker(palette, desk.project.classes, (event) => {
    const rule = flow.beginRuling(event);
    return ({ id }) => rule(id);
  });
  const nothing = element("button", "nothing", element("kbd", "", "0"), element("span", "swatch"));
  nothing.append(element("b", "", "Nothing"), element("span", "muted", "leave it out"));
  nothing.dataset.command = "nothing";
  palette.append(nothing);
  const reason = find("#reason", HTMLInputElement);
  reason.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) reason.blur();
  };
  // prettier-ignore
  return [
    { group: "Rule", keys: picker.keys, shown: picker.shown, does: "Rule that class, and move on", run: picker.press },
    { group: "Rule", id: "nothing", keys: ["0"], does: "Rule nothing, and move on", run: (event) => flow.beginRuling(event)(null) },
    { group: "Rule", id: "keep", keys: ["Enter"], does: "Keep a stale ruling or a suspect label", run: (event) => flow.keep(event) },
    { group: "Rule", keys: ["W"], does: "Say why, before ruling", run: () => reason.focus() },
    { group: "Rule", id: "undo", keys: ["Mod+Z", "U"], does: "Undo the last ruling", run: () => flow.undo() },
    { group: "View", id: "scores", keys: ["M"], does: "Show or hide a model's scores", run: () => scores.toggle() },
  ];
}

/** The keys for looking, which are everyone's. Those for playing come with the player. */
export function lookingKeys(parts: Parts): Binding[] {
  const { desk, flow, selecting, names } = parts;
  const toggleNames = () => {
    names.toggle();
    desk.changed();
  };
  // prettier-ignore
  return [
    { group: "Select", id: "pass", keys: ["X"], does: "On to the next, without ruling", run: () => flow.pass() },
    { group: "Select", keys: ["ArrowUp"], does: "The previous dispute on this video", run: () => flow.step(-1) },
    { group: "Select", keys: ["ArrowDown"], does: "The next dispute on this video", run: () => flow.step(1) },
    { group: "Select", keys: ["I"], does: "Start the stretch here", run: () => selecting.setEdge("start_ms") },
    { group: "Select", keys: ["O"], does: "End the stretch here", run: () => selecting.setEdge("end_ms") },
    { group: "Play", id: "loop", keys: ["R"], does: "Loop the stretch", run: () => (desk.player.looped ? desk.player.pause() : desk.loop()) },
    { group: "View", id: "names", keys: ["A"], does: "Hide or show names", run: toggleNames },
  ];
}

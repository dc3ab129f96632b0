import type { Project } from "../api/types";
import type { ClassPicker } from "../keys/classes";
import type { Binding } from "../keys/table";
import type { Flow } from "./flow";
import type { Marking } from "./marking";
import type { Sheet } from "./sheet";

interface Parts {
  project: Project;
  sheet: Sheet;
  marking: Marking;
  picker: ClassPicker;
  flow: Flow;
}

/** The editor's own keys. Those for playing and zooming come with the player. */
export function editorKeys(parts: Parts): Binding[] {
  const { project, sheet, marking, picker, flow } = parts;
  const background = project.classes.find(({ id }) => id === project.background_class_id);
  const edit = (run: () => void) => () => {
    if (marking.editable) run();
  };
  // prettier-ignore
  return [
    { group: "Mark", keys: picker.keys, shown: picker.shown, does: "Start or end a mark", run: picker.press },
    { group: "Mark", keys: picker.keys.map((key) => `Shift+${key}`), shown: `Shift+${picker.shown}`, does: "Mark the whole video", run: picker.press },
    ...(background ? [{ group: "Mark", id: "fill", keys: ["B"], does: `Fill watched time with ${background.name}`, run: edit(() => marking.fillBackground()) }] : []),
    { group: "Mark", keys: ["I"], does: "Start the selected mark here", run: edit(() => marking.setStart()) },
    { group: "Mark", keys: ["O"], does: "End the open or selected mark here", run: edit(() => marking.setEnd()) },
    { group: "Edit", keys: ["C"], does: "Change class, with the next key", run: edit(() => marking.changeClass()) },
    { group: "Edit", id: "split", keys: ["S"], does: "Split at the playhead", run: edit(() => marking.split()) },
    { group: "Edit", id: "join", keys: ["M"], does: "Join with its neighbour", run: edit(() => marking.join()) },
    { group: "Edit", id: "delete", keys: ["Delete", "Backspace"], does: "Delete the mark", run: edit(() => marking.remove()) },
    { group: "Edit", id: "undo", keys: ["Mod+Z"], does: "Undo", repeats: true, run: () => sheet.undo() },
    { group: "Edit", id: "redo", keys: ["Mod+Shift+Z", "Mod+Y"], does: "Redo", repeats: true, run: () => sheet.redo() },
    { group: "Hand in", id: "submit", keys: ["Enter"], does: "Submit, and open the next", run: () => flow.submit() },
    { group: "Hand in", id: "note", keys: ["N"], does: "Note to the lead", run: () => flow.note() },
    { group: "Hand in", id: "skip", keys: ["X"], does: "Skip this video", run: () => flow.skip() },
    { group: "Play", id: "loop", keys: ["R"], does: "Loop the mark", run: () => marking.loop() },
    { group: "Move", keys: ["ArrowUp"], does: "To the previous edge", repeats: true, run: () => marking.jump(-1) },
    { group: "Move", keys: ["ArrowDown"], does: "To the next edge", repeats: true, run: () => marking.jump(1) },
  ];
}

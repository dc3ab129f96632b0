import { element } from "../dom/elements";
import { timeText } from "../time/text";
import type { Names } from "./names";
import type { Note } from "./types";

export interface NoteActions {
  goTo(at_ms: number): void;
  answer(note: Note): void;
}

/** A labeller's note or reason for skipping, with its answer or the way to give one. */
export function noteEntry(note: Note, names: Names, actions: NoteActions): HTMLElement {
  const title = element("p", "", element("b", "", names.person(note.author)));
  if (note.skip_reason) title.append(element("span", "tag warn", `skipped: ${note.skip_reason}`));
  else {
    const moment = element("button", "moment", `at ${timeText(note.at_ms, 1)}`);
    moment.onclick = () => actions.goTo(note.at_ms);
    title.append(moment);
  }
  const entry = element("li", "", title, element("p", "prose", note.text));
  if (note.answered_by) {
    const text = note.answer
      ? `${note.answered_by}: ${note.answer}`
      : `Read by ${note.answered_by}`;
    entry.append(element("p", "prose muted earlier", text));
  } else {
    const button = element("button", "", "Answer");
    button.onclick = () => actions.answer(note);
    entry.append(button);
  }
  return entry;
}

import type { Mark, Project, Stretch } from "../api/types";
import { ask, type Choice } from "../panels/messages";
import { lengthText } from "../time/text";
import { fill, gaps, total } from "./marks";
import type { Sheet } from "./sheet";

const UNSEEN_SHARE = 0.2;
const NOTICEABLE_MS = 1000;
// A fifth of a long video would be a great deal to miss.
const ALWAYS_MUCH_MS = 60_000;

export type Verdict = "submit" | "fill" | "stay" | Stretch;

/** Asks before a ballot that may be unfinished is handed in. A stretch is one to go and look at. */
export async function lastCheck(
  { marks, watched }: Sheet,
  duration_ms: number,
  project: Project,
): Promise<Verdict> {
  const background = project.classes.find(({ id }) => id === project.background_class_id);
  const [unseen, unmarked] = [gaps(watched, duration_ms), gaps(marks, duration_ms)];
  const much_ms = Math.min(ALWAYS_MUCH_MS, Math.max(NOTICEABLE_MS, UNSEEN_SHARE * duration_ms));
  const muchUnseen = total(unseen) > much_ms;
  const leftOver = background && (total(unmarked) >= NOTICEABLE_MS || !marks.length);
  if (marks.length && !muchUnseen && !leftOver) return "submit";

  const ofAll = (part: readonly Stretch[]) =>
    `${lengthText(total(part))} of ${lengthText(duration_ms)}`;
  const lines = [];
  const choices: Choice<Verdict>[] = [{ value: "stay", label: "Back", key: "Escape" }];
  if (muchUnseen) lines.push(`You have watched only ${ofAll(watched)}.`);
  if (leftOver) {
    lines.push(
      `${ofAll(unmarked)} is unmarked. That counts as nothing, not as ${background.name}.`,
    );
  } else if (!marks.length)
    lines.push("Your ballot will say that none of the classes occurs here.");
  const [longest] = (muchUnseen ? unseen : unmarked).sort((a, b) => total([b]) - total([a]));
  if (longest && (muchUnseen || marks.length)) {
    choices.push({ value: longest, label: "Go there", key: "G" });
  }
  if (leftOver && total(fill(marks, watched, background.id)) > total(marks)) {
    const label = `Fill ${muchUnseen ? "watched time " : ""}with ${background.name} and submit`;
    choices.push({ value: "fill", label, key: "B" });
  }
  choices.push({ value: "submit", label: "Submit", key: "Enter" });
  const title = marks.length ? "Submit this ballot?" : "Nothing to mark?";
  return ask(title, lines, choices);
}

/** True to keep this tab's marks. */
export function askWhichToKeep(ours: readonly Mark[], theirs: readonly Mark[]): Promise<boolean> {
  const sum = (marks: readonly Mark[]) =>
    `${marks.length} mark${marks.length === 1 ? "" : "s"} (${lengthText(total(marks))})`;
  return ask(
    "This video was changed in another tab",
    [`This tab has ${sum(ours)}. The other saved ${sum(theirs)}. Which do you want to keep?`],
    [
      { value: false, label: "Use the other tab’s" },
      { value: true, label: "Keep this tab’s" },
    ],
  );
}

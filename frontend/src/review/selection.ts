/** The stretch that a class key would rule on, and what exactly it would rule. */

import type { Stretch } from "../api/types";
import type { Choice, Decided, Question } from "./types";

export interface Selection extends Stretch {
  /** What it began as, if not a free stretch. Its edges may have been moved since. */
  readonly question: Question | null;
}

export interface Piece extends Stretch {
  /** The only choices that it can take, or null for any. It is ruled nothing otherwise. */
  readonly only: readonly Choice[] | null;
}

export const lengthOf = ({ start_ms, end_ms }: Stretch): number => end_ms - start_ms;
export const byStart = (a: Stretch, b: Stretch): number => a.start_ms - b.start_ms;
export const overlap = (a: Stretch, b: Stretch): boolean =>
  a.start_ms < b.end_ms && b.start_ms < a.end_ms;
export const sameStretch = (a: Stretch, b: Stretch): boolean =>
  a.start_ms === b.start_ms && a.end_ms === b.end_ms;

export function longest<Each extends Stretch>(stretches: readonly Each[]): Each | undefined {
  return stretches.toSorted((a, b) => lengthOf(b) - lengthOf(a))[0];
}

export function selectionOf({ start_ms, end_ms }: Stretch, question: Question | null): Selection {
  return { start_ms, end_ms, question };
}

/** An edge put somewhere by hand is meant exactly, so the choice reaches all the way to it. */
export function pieces(selection: Selection): Piece[] {
  const { question } = selection;
  const asked = question?.asked.filter((part) => overlap(part, selection)) ?? [];
  const [first, last] = [asked[0], asked.at(-1)];
  if (!question || !first || !last) {
    return [{ start_ms: selection.start_ms, end_ms: selection.end_ms, only: null }];
  }
  const firm = {
    start_ms: selection.start_ms === question.start_ms ? first.start_ms : selection.start_ms,
    end_ms: selection.end_ms === question.end_ms ? last.end_ms : selection.end_ms,
  };
  const following = question.following.filter(
    (part) =>
      !overlap(part, firm) || (first.end_ms <= part.start_ms && part.end_ms <= last.start_ms),
  );
  const cutOff = (part: Stretch) =>
    (selection.start_ms !== question.start_ms && part.start_ms < firm.start_ms) ||
    (selection.end_ms !== question.end_ms && part.end_ms > firm.end_ms);
  return [
    ...asked.map((part) => ({
      start_ms: part === first ? firm.start_ms : part.start_ms,
      end_ms: part === last ? firm.end_ms : part.end_ms,
      only: null,
    })),
    ...following
      .filter((part) => !cutOff(part))
      .map(({ start_ms, end_ms, leading }) => ({ start_ms, end_ms, only: leading })),
  ].sort(byStart);
}

/** The rulings that a choice makes, with touching ones of one class joined. */
export function rulingsFor(selection: Selection, choice: Choice): Decided[] {
  const made: Decided[] = [];
  for (const { start_ms, end_ms, only } of pieces(selection)) {
    const class_id = !only || only.includes(choice) ? choice : null;
    const last = made.at(-1);
    if (last?.end_ms === start_ms && last.class_id === class_id) {
      made[made.length - 1] = { ...last, end_ms };
    } else made.push({ start_ms, end_ms, class_id });
  }
  return made;
}

/** A stale ruling or a suspect label, ruled just as it stands. */
export function rulingsKept({ asked, following }: Question): Decided[] {
  return [...asked, ...following].map(({ start_ms, end_ms, leading }) => ({
    start_ms,
    end_ms,
    class_id: leading[0] ?? null,
  }));
}

/** Whether it asks about what stands in the table, which one key can then keep. */
export const standing = (question: Question): boolean =>
  question.stale_ruling || question.confidence !== undefined;

/** Edits as pure functions on lists that are sorted by time and free of overlaps. */
import type { Mark, Stretch } from "../api/types";

// The vote takes a first or last mark this close to the video's edge as reaching it.
const REACH_MS = 250;

export function total(stretches: readonly Stretch[]): number {
  return stretches.reduce((sum, { start_ms, end_ms }) => sum + end_ms - start_ms, 0);
}

/** Puts a mark in, trimming what it covers. Marks that it does not touch keep their identity. */
export function place(marks: readonly Mark[], mark: Mark): Mark[] {
  const before = marks
    .filter(({ start_ms }) => start_ms < mark.start_ms)
    .map((other) => (other.end_ms > mark.start_ms ? { ...other, end_ms: mark.start_ms } : other));
  const after = marks
    .filter(({ end_ms }) => end_ms > mark.end_ms)
    .map((other) => (other.start_ms < mark.end_ms ? { ...other, start_ms: mark.end_ms } : other));
  return [...before, mark, ...after];
}

export function without(marks: readonly Mark[], mark: Mark | null): Mark[] {
  return marks.filter((other) => other !== mark);
}

/** The time that any of the stretches cover. They may overlap and come in any order. */
export function union(stretches: readonly Stretch[]): Stretch[] {
  const merged: { start_ms: number; end_ms: number }[] = [];
  for (const { start_ms, end_ms } of stretches.toSorted((a, b) => a.start_ms - b.start_ms)) {
    const last = merged.at(-1);
    if (last && start_ms <= last.end_ms) last.end_ms = Math.max(last.end_ms, end_ms);
    else merged.push({ start_ms, end_ms });
  }
  return merged;
}

/** The time in a video that none of the stretches cover. */
export function gaps(stretches: readonly Stretch[], duration_ms: number): Stretch[] {
  const covered = union(stretches).filter(({ start_ms }) => start_ms < duration_ms);
  return [0, ...covered.map(({ end_ms }) => end_ms)]
    .map((start_ms, index) => ({ start_ms, end_ms: covered[index]?.start_ms ?? duration_ms }))
    .filter(({ start_ms, end_ms }) => start_ms < end_ms);
}

/** Gives all watched, unmarked time to a class, joined to the marks it already has. */
export function fill(
  marks: readonly Mark[],
  watched: readonly Stretch[],
  class_id: number,
): Mark[] {
  const until_ms = watched.at(-1)?.end_ms ?? 0;
  const others = marks.filter((mark) => mark.class_id !== class_id);
  const own = marks.filter((mark) => mark.class_id === class_id);
  const free = gaps([...marks, ...gaps(watched, until_ms)], until_ms);
  const filled = union([...own, ...free]).map((stretch) => ({ ...stretch, class_id }));
  return [...others, ...filled].sort((a, b) => a.start_ms - b.start_ms);
}

/** The marks that would give no sample if everyone agreed with them. */
export function tooShort(
  marks: readonly Mark[],
  duration_ms: number,
  sample_ms: number,
): Set<Mark> {
  const short = new Set<Mark>();
  let run: Mark[] = [];
  marks.forEach((mark, index) => {
    run.push(mark);
    const next = marks[index + 1];
    if (next?.start_ms === mark.end_ms && next.class_id === mark.class_id) return;
    const { start_ms } = run[0] ?? mark;
    const from_ms = run[0] === marks[0] && start_ms <= REACH_MS ? 0 : start_ms;
    const to_ms = !next && duration_ms - mark.end_ms <= REACH_MS ? duration_ms : mark.end_ms;
    if (to_ms - from_ms < sample_ms) for (const member of run) short.add(member);
    run = [];
  });
  return short;
}

/** A number that tells lists of marks apart (FNV-1a over their fields). */
export function fingerprint(marks: readonly Mark[]): number {
  let hash = 0x811c9dc5;
  for (const sign of marks.map((mark) => [mark.start_ms, mark.end_ms, mark.class_id]).join()) {
    hash = Math.imul(hash ^ sign.charCodeAt(0), 0x01000193);
  }
  return hash;
}

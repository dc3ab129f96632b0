import type { Mark, Stretch } from "../api/types";
import { place, union, without } from "./marks";

const UNDO_STEPS = 500;

export interface Marked {
  readonly marks: readonly Mark[];
  readonly selected: Mark | null;
}

/** A mark that has been started, and reaches to the playhead until it is ended. */
export interface OpenMark {
  readonly start_ms: number;
  readonly class_id: number;
}

/** Something was `edited` or `watched`, and needs saving; or it only needs to be `drawn` again. */
export type Change = "edited" | "watched" | "drawn";

/** The work on one video: marks, selection, watched time, and the history for undo. */
export class Sheet implements Marked {
  marks: readonly Mark[] = [];
  selected: Mark | null = null;
  open: OpenMark | null = null;
  watched: readonly Stretch[] = [];
  /** What a drag would give if it ended now. */
  preview: Marked | null = null;
  /** While true, edits are ignored: the ballot is locked, or being handed in. */
  frozen = true;
  private past: Marked[] = [];
  private future: Marked[] = [];
  private readonly listeners: ((change: Change) => void)[] = [];

  get canUndo(): boolean {
    return this.past.length > 0 || this.open !== null;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  onChange(listener: (change: Change) => void): void {
    this.listeners.push(listener);
  }

  reset(marks: readonly Mark[], watched: readonly Stretch[]): void {
    this.marks = marks;
    this.watched = watched;
    this.selected = this.open = this.preview = null;
    this.past = [];
    this.future = [];
    this.tell("drawn");
  }

  freeze(frozen: boolean): void {
    this.frozen = frozen;
    this.tell("drawn");
  }

  /** One step of the history. */
  edit(marks: readonly Mark[], selected: Mark | null = null): void {
    if (!this.frozen) this.adopt(marks, selected);
  }

  /** An edit that comes from elsewhere, and so is made even while frozen. */
  adopt(marks: readonly Mark[], selected: Mark | null = null): void {
    this.past = [
      ...this.past.slice(1 - UNDO_STEPS),
      { marks: this.marks, selected: this.selected },
    ];
    this.future = [];
    this.become({ marks, selected });
  }

  /** Places a mark, perhaps instead of another, and selects it. */
  put(mark: Mark, replaced: Mark | null = null): void {
    this.edit(place(without(this.marks, replaced), mark), mark);
  }

  setOpen(open: OpenMark | null): void {
    if (this.frozen) return;
    this.open = open;
    this.tell("edited");
  }

  select(mark: Mark | null): void {
    this.selected = mark;
    this.tell("drawn");
  }

  setPreview(preview: Marked | null): void {
    this.preview = preview;
    this.tell("drawn");
  }

  watch(stretches: readonly Stretch[]): void {
    const isNew = ({ start_ms, end_ms }: Stretch) =>
      !this.watched.some((seen) => seen.start_ms <= start_ms && end_ms <= seen.end_ms);
    if (!stretches.some(isNew)) return;
    this.watched = union([...this.watched, ...stretches]);
    this.tell("watched");
  }

  undo(): void {
    if (this.open) this.setOpen(null);
    else this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  private travel(from: Marked[], to: Marked[]): void {
    const state = this.frozen ? undefined : from.pop();
    if (!state) return;
    to.push({ marks: this.marks, selected: this.selected });
    this.become(state);
  }

  private become({ marks, selected }: Marked): void {
    this.marks = marks;
    this.selected = selected;
    this.preview = null;
    this.tell("edited");
  }

  private tell(change: Change): void {
    for (const listener of this.listeners) listener(change);
  }
}

/** The mark between two times, whichever comes first; null if they are the same. */
export function between(one_ms: number, other_ms: number, class_id: number): Mark | null {
  if (one_ms === other_ms) return null;
  return { start_ms: Math.min(one_ms, other_ms), end_ms: Math.max(one_ms, other_ms), class_id };
}

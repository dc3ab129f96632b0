import type { LabelClass, Mark, Preferences, Project } from "../api/types";
import type { BeginPick } from "../keys/classes";
import { say } from "../panels/messages";
import type { Player } from "../player/player";
import { stretchAt } from "../time/search";
import { lengthText } from "../time/text";
import { fill, place, total, without } from "./marks";
import { between, type Sheet } from "./sheet";

/** A clip with no room for two samples: it nearly always has one class from start to end. */
export function isShortClip(duration_ms: number, project: Project): boolean {
  return duration_ms < 2 * project.sample_ms;
}

/** What the marking keys do to the sheet, at the playhead. */
export class Marking {
  /** The class used last, which a drag or the I key gives to a new mark. */
  class_id: number;
  /** The mark whose class the next class key changes. */
  private changing: Mark | null = null;

  constructor(
    private readonly sheet: Sheet,
    private readonly player: Player,
    private readonly project: Project,
    private readonly preferences: Preferences,
  ) {
    this.class_id = project.classes[0]?.id ?? 0;
    player.on("end", () => this.close());
    sheet.onChange(() => {
      if (sheet.selected !== this.changing) this.changing = null;
    });
  }

  get editable(): boolean {
    return this.player.ready && !this.sheet.frozen;
  }

  get changingClass(): boolean {
    return this.changing !== null;
  }

  /** The selected mark, or else the one under the playhead. */
  get target(): Mark | undefined {
    return this.sheet.selected ?? stretchAt(this.sheet.marks, this.player.time_ms);
  }

  readonly beginPick: BeginPick = (event) => {
    const { sheet, player, changing } = this;
    const at_ms = this.now();
    const whole = event.shiftKey || this.wantsWholeClip();
    // Someone who clicks a class while paused is about to drag.
    const onlyChoosing = !(event instanceof KeyboardEvent) && !player.direction && !sheet.open;
    return ({ id: class_id, name }: LabelClass) => {
      if (!this.editable) return;
      this.class_id = class_id;
      if (changing) sheet.put({ ...changing, class_id }, changing);
      else if (whole) {
        if (this.markedInParts) say(`The whole video is now ${name}. Undo brings your marks back.`);
        sheet.setOpen(null);
        sheet.put({ start_ms: 0, end_ms: player.frames.duration_ms, class_id });
      } else if (onlyChoosing) {
        sheet.select(sheet.selected);
        say(`Drag on the timeline to mark ${name}.`);
      } else {
        const ending = sheet.open?.class_id === class_id;
        this.close(at_ms);
        if (!ending) this.open(at_ms);
      }
    };
  };

  /** Ends the open mark, if there is one. */
  close(at_ms = this.now()): void {
    const { sheet } = this;
    if (!sheet.open) return;
    const mark = between(sheet.open.start_ms, at_ms, sheet.open.class_id);
    sheet.setOpen(null);
    if (mark) sheet.put(mark);
  }

  /** With no mark that could start here, this begins a new one. */
  setStart(): void {
    const { sheet, target } = this;
    const at_ms = this.now();
    if (sheet.open || !target || at_ms >= target.end_ms) this.open(at_ms);
    else sheet.put({ ...target, start_ms: at_ms }, target);
  }

  setEnd(): void {
    const at_ms = this.now();
    if (this.sheet.open) this.close(at_ms);
    else {
      this.withTarget((mark) => {
        if (at_ms > mark.start_ms) this.sheet.put({ ...mark, end_ms: at_ms }, mark);
        else say("A mark must end after it starts.");
      });
    }
  }

  split(): void {
    const at_ms = this.now();
    const mark = stretchAt(this.sheet.marks, at_ms);
    if (mark && mark.start_ms < at_ms) this.sheet.put({ ...mark, start_ms: at_ms });
    else say("Move the playhead inside a mark to split it.");
  }

  /** Joins a neighbour of the same class: of two, the one on the playhead's side. */
  join(): void {
    this.withTarget((mark) => {
      const { marks } = this.sheet;
      const index = marks.indexOf(mark);
      const sides = 2 * this.player.time_ms < mark.start_ms + mark.end_ms ? [-1, 1] : [1, -1];
      const other = sides
        .map((side) => marks[index + side])
        .find((neighbour) => neighbour?.class_id === mark.class_id);
      if (other) {
        const start_ms = Math.min(mark.start_ms, other.start_ms);
        this.sheet.put({ ...mark, start_ms, end_ms: Math.max(mark.end_ms, other.end_ms) });
      } else say("Neither neighbour of this mark has its class.");
    });
  }

  remove(): void {
    if (this.sheet.open) this.sheet.setOpen(null);
    else this.withTarget((mark) => this.sheet.edit(without(this.sheet.marks, mark)));
  }

  changeClass(): void {
    this.withTarget((mark) => {
      this.changing = mark;
      this.sheet.select(mark);
    });
  }

  fillBackground(): void {
    const { sheet, project } = this;
    const background = project.classes.find(({ id }) => id === project.background_class_id);
    if (!background) return;
    const filled = fill(sheet.marks, sheet.watched, background.id);
    const added_ms = total(filled) - total(sheet.marks);
    if (added_ms) sheet.edit(filled);
    say(
      added_ms
        ? `Marked ${lengthText(added_ms)} as ${background.name}.`
        : "There is no watched, unmarked time to fill.",
    );
  }

  loop(): void {
    if (this.player.looped) this.player.pause();
    else this.withTarget((mark) => this.player.loop(mark));
  }

  /** Goes to the next edge that way, and selects the mark that starts, or else ends, there. */
  jump(direction: -1 | 1): void {
    const { sheet, player } = this;
    const edges = sheet.marks.flatMap(({ start_ms, end_ms }) => [start_ms, end_ms]);
    // An imported edge may lie between two frames, where the playhead cannot.
    const side = (edge_ms: number) => Math.sign(player.frames.floor(edge_ms) - player.time_ms);
    const edge_ms = (direction > 0 ? edges : edges.reverse()).find((ms) => side(ms) === direction);
    if (edge_ms === undefined) player.seek(direction * Infinity);
    else {
      player.seek(edge_ms);
      sheet.select(stretchAt(sheet.marks, edge_ms) ?? stretchAt(sheet.marks, edge_ms - 1) ?? null);
    }
  }

  /** Backs out of one thing: a change of class, the open mark, or the selection. */
  cancel(): void {
    if (this.sheet.open && !this.changing) this.sheet.setOpen(null);
    else this.sheet.select(null);
  }

  /** The marks as they stand on screen, with a drag or the open mark worked in. */
  onScreen(): { marks: readonly Mark[]; selected: Mark | null; growing: Mark | null } {
    const { open, preview } = this.sheet;
    const { marks, selected } = preview ?? this.sheet;
    const growing = open && between(open.start_ms, this.player.time_ms, open.class_id);
    return { marks: growing ? place(marks, growing) : marks, selected, growing };
  }

  private open(start_ms: number): void {
    if (start_ms >= this.player.frames.duration_ms) return;
    this.sheet.select(null);
    this.sheet.setOpen({ start_ms, class_id: this.class_id });
  }

  private withTarget(act: (mark: Mark) => void): void {
    if (this.target) act(this.target);
    else say("Select a mark first: click it, or jump to it with ↑ or ↓.");
  }

  private get markedInParts(): boolean {
    const { duration_ms } = this.player.frames;
    return this.sheet.marks.some((mark) => mark.end_ms - mark.start_ms < duration_ms);
  }

  /** A short clip with no marks in parts is labelled whole, unless it is paused partway. */
  private wantsWholeClip(): boolean {
    const { sheet, player } = this;
    const { duration_ms } = player.frames;
    const partway = !player.direction && player.time_ms > 0 && player.time_ms < duration_ms;
    return isShortClip(duration_ms, this.project) && !partway && !this.markedInParts && !sheet.open;
  }

  /** The moment meant by a key press: during playback, what was on screen a reaction ago. */
  private now(): number {
    const { time_ms, direction, rate, played_from_ms, frames } = this.player;
    if (direction <= 0) return time_ms;
    return frames.nearest(Math.max(played_from_ms, time_ms - this.preferences.reaction_ms * rate));
  }
}

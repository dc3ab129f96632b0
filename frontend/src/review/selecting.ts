import type { Stretch } from "../api/types";
import { say } from "../panels/messages";
import { stretchAt } from "../time/search";
import type { Drag, Lane, LanePointer, Pointer } from "../timeline/lanes";
import { snap } from "../timeline/snap";
import type { Desk } from "./desk";
import { selectionOf } from "./selection";

const GRIP_PX = 6;

type Edge = keyof Stretch;

/** How the lead chooses a stretch: drag to draw it or move an edge, click a block, or I and O. */
export class Selecting {
  constructor(private readonly desk: Desk) {}

  /** For one lane. Edges snap to those of the blocks in all of them. */
  pointer(lane: Lane, lanes: readonly Lane[]): LanePointer {
    return {
      cursor: (at) => (this.edgeAt(at) ? "ew-resize" : "crosshair"),
      press: (from) => this.drag(from, lane, lanes),
    };
  }

  /** Puts an edge at the playhead. A new stretch runs from there to the video's edge. */
  setEdge(edge: Edge): void {
    const { desk } = this;
    if (!desk.review) return;
    const { time_ms, frames } = desk.player;
    const whole = { start_ms: 0, end_ms: frames.duration_ms, question: null };
    const beyond = edge === "start_ms" && time_ms >= (desk.selection?.end_ms ?? 0);
    const moved = { ...((beyond ? null : desk.selection) ?? whole), [edge]: time_ms };
    if (moved.start_ms >= moved.end_ms) {
      say("A stretch must end after it starts.");
      return;
    }
    if (!desk.selection) desk.gate.openOnceShown();
    desk.select(moved);
  }

  /** Backs out of one thing: edges that were moved, or the selection. */
  cancel(): void {
    const { selection } = this.desk;
    const question = selection?.question;
    const moved =
      question?.start_ms !== selection?.start_ms || question?.end_ms !== selection?.end_ms;
    if (question && moved) this.desk.ask(question);
    else this.desk.select(null);
  }

  private drag(from: Pointer, lane: Lane, lanes: readonly Lane[]): Drag {
    const { desk } = this;
    const { review, player, selection: before } = desk;
    const edge = this.edgeAt(from);
    const held = edge && before?.[edge === "start_ms" ? "end_ms" : "start_ms"];
    const fixed_ms = held ?? this.snap(from, lanes);
    const question = edge ? (before?.question ?? null) : null;
    // A key may have ruled, and moved on, under the drag.
    const whileCurrent = (act: () => void) => {
      if (desk.review === review) act();
    };
    return {
      move: (at) =>
        whileCurrent(() => {
          const edge_ms = this.snap(at, lanes);
          if (edge_ms === fixed_ms) return;
          player.pause();
          player.seek(edge_ms);
          const [start_ms, end_ms] = [Math.min(fixed_ms, edge_ms), Math.max(fixed_ms, edge_ms)];
          desk.select({ start_ms, end_ms, question });
        }),
      release: (at, moved) =>
        whileCurrent(() => {
          if (!moved && !this.click(at, lane)) return;
          desk.loop();
          desk.gate.openOnceShown();
        }),
      cancel: () => whileCurrent(() => desk.select(before)),
    };
  }

  /** Selects the block under the pointer, or else goes there. Says whether there was one. */
  private click({ time_ms }: Pointer, lane: Lane): boolean {
    const { desk } = this;
    const block = stretchAt(lane.blocks, time_ms);
    const question = block?.hatched ? stretchAt(desk.review?.questions ?? [], time_ms) : undefined;
    if (block) desk.select(selectionOf(question ?? block, question ?? null));
    else desk.player.seek(time_ms);
    return block !== undefined;
  }

  private edgeAt({ time_ms, ms_per_px, shiftKey }: Pointer): Edge | null {
    const { selection } = this.desk;
    if (!selection || shiftKey) return null;
    const edge = 2 * time_ms < selection.start_ms + selection.end_ms ? "start_ms" : "end_ms";
    return Math.abs(selection[edge] - time_ms) <= GRIP_PX * ms_per_px ? edge : null;
  }

  private snap(at: Pointer, lanes: readonly Lane[]): number {
    const { frames } = this.desk.player;
    const edges = lanes.flatMap(({ blocks }) => blocks.flatMap((it) => [it.start_ms, it.end_ms]));
    return snap(at.time_ms, at, [0, frames.duration_ms, ...edges], frames);
  }
}

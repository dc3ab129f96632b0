import type { Mark } from "../api/types";
import type { Player } from "../player/player";
import { clamp } from "../time/search";
import type { Drag, LanePointer, Pointer } from "../timeline/lanes";
import { snap } from "../timeline/snap";
import type { Marking } from "./marking";
import { place, without } from "./marks";
import { between, type Sheet } from "./sheet";

const GRIP_PX = 6;

interface Hold {
  mark: Mark;
  part: "start_ms" | "end_ms" | "body";
}

/** What the mouse does in the lane of marks: drag to create, move or resize; click to select. */
export class Dragging implements LanePointer {
  constructor(
    private readonly sheet: Sheet,
    private readonly player: Player,
    private readonly marking: Marking,
  ) {}

  cursor(at: Pointer): string {
    if (!this.marking.editable) return "";
    const part = this.holdAt(at)?.part;
    if (!part) return "crosshair";
    return part === "body" ? "grab" : "ew-resize";
  }

  press(from: Pointer): Drag | null {
    const { sheet, player, marking } = this;
    const hold = this.holdAt(from);
    if (!marking.editable) {
      sheet.select(hold?.mark ?? null);
      return null;
    }
    const before = sheet.marks;
    const others = without(before, hold?.mark ?? null);
    const magnets = [player.time_ms, ...others.flatMap((mark) => [mark.start_ms, mark.end_ms])];
    magnets.push(0, player.frames.duration_ms);
    const anchor_ms = this.snap(from.time_ms, from, magnets);
    const { class_id } = hold?.mark ?? marking;

    /** The mark that the drag would leave, and the edge to show. */
    const outcome = (at: Pointer): [Mark | null, number] => {
      const moved_ms = at.time_ms - from.time_ms;
      if (hold?.part === "body") {
        const mark = this.moved(hold.mark, moved_ms, at, magnets);
        return [mark, mark?.start_ms ?? at.time_ms];
      }
      const fixed_ms = hold?.mark[hold.part === "end_ms" ? "start_ms" : "end_ms"] ?? anchor_ms;
      const edge_ms = this.snap(hold ? hold.mark[hold.part] + moved_ms : at.time_ms, at, magnets);
      return [between(fixed_ms, edge_ms, class_id), edge_ms];
    };

    return {
      move: (at) => {
        // A key may have changed the marks under the drag.
        if (sheet.marks !== before) return;
        const [mark, edge_ms] = outcome(at);
        player.pause();
        if (edge_ms !== player.time_ms) player.seek(edge_ms);
        if (mark) sheet.setPreview({ marks: place(others, mark), selected: mark });
      },
      release: (at, moved) => {
        const { preview } = sheet;
        if (preview) sheet.edit(preview.marks, preview.selected);
        else if (!moved && sheet.marks === before) {
          sheet.select(hold?.mark ?? null);
          player.seek(hold && hold.part !== "body" ? hold.mark[hold.part] : at.time_ms);
        }
      },
      cancel: () => sheet.setPreview(null),
    };
  }

  /** Shift holds nothing, so that a new mark can be drawn over others. */
  private holdAt({ time_ms, ms_per_px, shiftKey }: Pointer): Hold | null {
    if (shiftKey) return null;
    const grip_ms = GRIP_PX * ms_per_px;
    const { marks } = this.sheet;
    const away = (mark: Mark) => Math.max(mark.start_ms - time_ms, time_ms - mark.end_ms + 1, 0);
    const [mark] = marks.filter((it) => away(it) <= grip_ms).sort((a, b) => away(a) - away(b));
    if (!mark) return null;
    // A narrow mark keeps a middle by which to move it.
    const inner_ms = Math.min(grip_ms, (mark.end_ms - mark.start_ms) / 3);
    if (time_ms < mark.start_ms + inner_ms) return { mark, part: "start_ms" };
    return { mark, part: time_ms > mark.end_ms - inner_ms ? "end_ms" : "body" };
  }

  private moved(mark: Mark, by_ms: number, at: Pointer, magnets: number[]): Mark | null {
    const { frames } = this.player;
    const length_ms = mark.end_ms - mark.start_ms;
    // Either edge may snap.
    const starts = [...magnets, ...magnets.map((magnet_ms) => magnet_ms - length_ms)];
    const wanted_ms = this.snap(mark.start_ms + by_ms, at, starts);
    const start_ms = clamp(wanted_ms, 0, frames.duration_ms - length_ms);
    return between(frames.nearest(start_ms), frames.nearest(start_ms + length_ms), mark.class_id);
  }

  private snap(time_ms: number, at: Pointer, magnets: number[]): number {
    return snap(time_ms, at, magnets, this.player.frames);
  }
}

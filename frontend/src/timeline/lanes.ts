import type { Stretch } from "../api/types";

export interface Block extends Stretch {
  /** `#rrggbb`, or the name of a token such as `--warn`. */
  colour: string;
  label?: string;
  /** Follows the label where there is room for both. */
  note?: string;
  /** Striped in place of filled: a dispute, or a mark too short to count. */
  hatched?: boolean;
  /** Outlined; in a lane that can be edited, with grips. */
  selected?: boolean;
  /** From 0 to 1, for example a model's confidence. */
  opacity?: number;
}

/** Where the pointer is on the timeline, and which modifiers are held. */
export interface Pointer {
  time_ms: number;
  ms_per_px: number;
  shiftKey: boolean;
  altKey: boolean;
}

export interface Drag {
  /** Called once the pointer has left the place where it was pressed. */
  move(at: Pointer): void;
  /** `moved` is false for a click. */
  release(at: Pointer, moved: boolean): void;
  /** Esc, or the browser took the pointer away. */
  cancel?(): void;
}

export interface LanePointer {
  /** A CSS cursor. */
  cursor(at: Pointer): string;
  /** Null scrubs the video, as a lane without a `pointer` does. */
  press(at: Pointer): Drag | null;
}

export interface Lane {
  /** Shown to its left. If no lane has a name, that column goes. */
  name?: string;
  /** A warning beside the name, which stays when that is cut short. */
  tag?: string;
  /** Whether a wider gap sets it off from the lane above. */
  apart?: boolean;
  /** Sorted by time, and not overlapping. */
  blocks: readonly Block[];
  height_px?: number;
  /** Shown while it has no blocks. */
  placeholder?: string;
  pointer?: LanePointer;
}

export const RULER_PX = 22;
export const FILM_PX = 44;
const LANE_PX = 28;
const GAP_PX = 3;

export interface Row {
  lane: Lane;
  top_px: number;
  height_px: number;
}

/** The lanes stacked beneath the ruler and the filmstrip. */
export function stack(lanes: readonly Lane[]): { rows: Row[]; height_px: number } {
  let bottom_px = RULER_PX + FILM_PX;
  const rows = lanes.map((lane) => {
    const top_px = bottom_px + (lane.apart ? 2 : 1) * GAP_PX;
    const row = { lane, top_px, height_px: lane.height_px ?? LANE_PX };
    bottom_px = row.top_px + row.height_px;
    return row;
  });
  return { rows, height_px: bottom_px };
}

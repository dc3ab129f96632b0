import type { Frames } from "../time/frames";
import type { Pointer } from "./lanes";

const SNAP_PX = 7;

/** The nearest magnet if one is close and Alt is not held; otherwise the nearest frame edge. */
export function snap(time_ms: number, at: Pointer, magnets: number[], frames: Frames): number {
  let snapped_ms = frames.nearest(time_ms);
  let reach_ms = at.altKey ? 0 : SNAP_PX * at.ms_per_px;
  for (const magnet_ms of magnets) {
    if (Math.abs(magnet_ms - time_ms) >= reach_ms) continue;
    reach_ms = Math.abs(magnet_ms - time_ms);
    snapped_ms = magnet_ms;
  }
  return snapped_ms;
}

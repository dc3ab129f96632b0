import type { Stretch } from "../api/types";
import { clamp } from "../time/search";

/** The part of a video that the timeline shows, and the scale between its times and pixels. */
export class Viewport {
  start_ms = 0;
  span_ms: number;
  width_px = 1;

  constructor(
    readonly duration_ms: number,
    private readonly least_span_ms: number,
  ) {
    this.span_ms = duration_ms;
  }

  get end_ms(): number {
    return this.start_ms + this.span_ms;
  }

  get whole(): boolean {
    // Zooming by a ratio may miss the length by a rounding error.
    return this.span_ms > this.duration_ms - 1;
  }

  get ms_per_px(): number {
    return this.span_ms / this.width_px;
  }

  x(time_ms: number): number {
    return (time_ms - this.start_ms) / this.ms_per_px;
  }

  time(x_px: number): number {
    return this.start_ms + x_px * this.ms_per_px;
  }

  holds(time_ms: number): boolean {
    return this.start_ms <= time_ms && time_ms <= this.end_ms;
  }

  panTo(start_ms: number): void {
    this.start_ms = clamp(start_ms, 0, this.duration_ms - this.span_ms);
  }

  /** Zooms in by a factor, with the anchor staying where it is on the screen. */
  zoom(factor: number, anchor_ms: number): void {
    const share = (anchor_ms - this.start_ms) / this.span_ms;
    this.span_ms = Math.min(this.duration_ms, Math.max(this.least_span_ms, this.span_ms / factor));
    this.panTo(anchor_ms - share * this.span_ms);
  }

  show({ start_ms, end_ms }: Stretch): void {
    this.zoom(this.span_ms / (end_ms - start_ms), start_ms);
    this.panTo((start_ms + end_ms - this.span_ms) / 2);
  }

  /** Turns the page if the time is out of sight: calmer to watch than a scroll. */
  reveal(time_ms: number): void {
    if (this.holds(time_ms)) return;
    this.panTo(time_ms - this.span_ms * (time_ms < this.start_ms ? 0.9 : 0.1));
  }
}

import type { Filmstrip } from "../api/types";
import { element, setText } from "../dom/elements";
import { clamp } from "../time/search";
import { timeText } from "../time/text";
import { FILM_PX } from "./lanes";
import { cleared } from "./painter";
import type { Viewport } from "./viewport";

const PREVIEW_PX = 90;

/** The filmstrip and the hover preview. Both are `.footage`, so blur and greyscale cover them. */
export class Film {
  readonly strip = element("canvas", "footage");
  private readonly picture = element("canvas", "footage");
  private readonly caption = element("span");
  readonly preview = element("div", "timeline-preview", this.picture, this.caption);
  private layout: Filmstrip | null = null;
  private sheet: ImageBitmap | null = null;
  private painted = "";

  constructor() {
    this.preview.hidden = true;
  }

  async load(layout: Filmstrip | null): Promise<void> {
    this.sheet?.close();
    this.sheet = null;
    this.layout = layout;
    this.painted = "";
    if (!layout) return;
    // A bitmap is decoded once, off the main thread; an <img> this large may be decoded per draw.
    const sheet = await fetch(layout.url, { priority: "low" })
      .then(async (response) => createImageBitmap(await response.blob()))
      .catch(() => null); // The timeline works without pictures.
    if (layout !== this.layout) return;
    this.sheet = sheet;
    this.painted = "";
  }

  paint(view: Viewport): void {
    const wanted = [view.start_ms, view.span_ms, view.width_px, devicePixelRatio].join();
    if (wanted === this.painted) return;
    this.painted = wanted;
    const pen = cleared(this.strip, view.width_px, FILM_PX);
    const width_px = this.tileWidth(FILM_PX);
    // Tiles are fixed to the video's time, so that they slide with it.
    const tile_ms = (width_px + 1) * view.ms_per_px;
    for (let at = view.start_ms - (view.start_ms % tile_ms); at < view.end_ms; at += tile_ms) {
      this.tile(pen, at + tile_ms / 2, Math.round(view.x(at)), FILM_PX);
    }
  }

  showPreview(time_ms: number, x_px: number, track_px: number): void {
    const width_px = this.tileWidth(PREVIEW_PX);
    this.preview.hidden = false;
    this.picture.hidden = !this.sheet;
    this.tile(cleared(this.picture, width_px, PREVIEW_PX), time_ms, 0, PREVIEW_PX);
    setText(this.caption, timeText(time_ms));
    const half_px = Math.max(width_px / 2, 40);
    this.preview.style.left = `${clamp(x_px, half_px, track_px - half_px)}px`;
  }

  private tileWidth(height_px: number): number {
    const aspect = this.layout ? this.layout.tile_width / this.layout.tile_height : 1;
    return Math.max(1, Math.round(height_px * aspect));
  }

  private tile(pen: CanvasRenderingContext2D, time_ms: number, x: number, height: number): void {
    if (!this.sheet || !this.layout) return;
    const { interval_ms, count, columns, tile_width, tile_height } = this.layout;
    const index = clamp(Math.round(time_ms / interval_ms), 0, count - 1);
    const [left, top] = [(index % columns) * tile_width, Math.floor(index / columns) * tile_height];
    const width = this.tileWidth(height);
    pen.drawImage(this.sheet, left, top, tile_width, tile_height, x, 0, width, height);
  }
}

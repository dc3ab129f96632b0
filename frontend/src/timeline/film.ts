import type { Filmstrip } from "../api/types";
import { element, setText } from "../dom/elements";
import { clamp } from "../time/search";
import { timeText } from "../time/text";
import { FILM_PX } from "./lanes";
import { cleared } from "./painter";
import type { Viewport } from "./viewport";

const PREVIEW_PX = 90;
// A long video's tiles are seconds apart. Close up, a gap is better than another moment's picture.
const NEAR_MS = 500;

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
      this.draw(pen, this.tileAt(at + tile_ms / 2, view), Math.round(view.x(at)), FILM_PX);
    }
  }

  showPreview(time_ms: number, view: Viewport): void {
    const width_px = this.tileWidth(PREVIEW_PX);
    const tile = this.tileAt(time_ms, view);
    this.preview.hidden = false;
    this.picture.hidden = tile === null;
    this.draw(cleared(this.picture, width_px, PREVIEW_PX), tile, 0, PREVIEW_PX);
    setText(this.caption, timeText(time_ms));
    const half_px = Math.max(width_px / 2, 40);
    this.preview.style.left = `${clamp(view.x(time_ms), half_px, view.width_px - half_px)}px`;
  }

  private tileWidth(height_px: number): number {
    const aspect = this.layout ? this.layout.tile_width / this.layout.tile_height : 1;
    return Math.max(1, Math.round(height_px * aspect));
  }

  /** The tile that can stand for a time at this zoom, if there is one. */
  private tileAt(time_ms: number, view: Viewport): number | null {
    if (!this.sheet || !this.layout) return null;
    const { interval_ms, count } = this.layout;
    const index = Math.round(time_ms / interval_ms);
    const near_ms = Math.max(NEAR_MS, ((this.tileWidth(FILM_PX) + 1) * view.ms_per_px) / 2);
    return Math.abs(index * interval_ms - time_ms) > near_ms ? null : Math.min(index, count - 1);
  }

  private draw(
    pen: CanvasRenderingContext2D,
    index: number | null,
    x: number,
    height: number,
  ): void {
    if (!this.sheet || !this.layout || index === null) return;
    const { columns, tile_width, tile_height } = this.layout;
    const [left, top] = [(index % columns) * tile_width, Math.floor(index / columns) * tile_height];
    const width = this.tileWidth(height);
    pen.drawImage(this.sheet, left, top, tile_width, tile_height, x, 0, width, height);
  }
}

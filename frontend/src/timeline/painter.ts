import type { Stretch } from "../api/types";
import { element } from "../dom/elements";
import type { Frames } from "../time/frames";
import { firstIndex } from "../time/search";
import { timeText } from "../time/text";
import { type Block, RULER_PX, type Row } from "./lanes";
import type { Viewport } from "./viewport";

// Each labelled step of the ruler in milliseconds, with the number of ticks it is cut into.
// prettier-ignore
const STEPS = [
  [100, 5], [200, 4], [500, 5], [1e3, 5], [2e3, 4], [5e3, 5], [10e3, 5], [15e3, 3], [30e3, 6],
  [60e3, 6], [120e3, 4], [300e3, 5], [600e3, 5], [900e3, 3], [1800e3, 6], [3600e3, 6], [7200e3, 4],
] as const;
const LABEL_PX = 72;
const FRAME_TICK_PX = 6;

/** Sizes a canvas for the screen's pixel density, and clears it. */
export function cleared(
  canvas: HTMLCanvasElement,
  width_px: number,
  height_px: number,
): CanvasRenderingContext2D {
  const width = Math.round(width_px * devicePixelRatio);
  const height = Math.round(height_px * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
    canvas.style.height = `${height_px}px`;
  }
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser cannot draw on a canvas.");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width_px, height_px);
  return pen;
}

/** Black or white, whichever has more contrast with `rgb(r, g, b)` (WCAG relative luminance). */
function inkOn(colour: string): string {
  const [red = 0, green = 0, blue = 0] = (colour.match(/\d+/g) ?? []).map(
    (channel) => (Number(channel) / 255) ** 2.2,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
}

export interface Scene {
  view: Viewport;
  frames: Frames;
  rows: readonly Row[];
  height_px: number;
  highlight: Stretch | null;
}

/** Draws the ruler and the lanes. */
export class Painter {
  readonly canvas = element("canvas", "timeline-lanes");
  private readonly colours = new Map<string, string>();
  private readonly hatches = new Map<string, CanvasPattern | string>();
  private pen = cleared(this.canvas, 1, 1);
  private font = "";

  /** To be called when the page turns light or dark. */
  forgetColours(): void {
    this.colours.clear();
    this.hatches.clear();
  }

  paint(scene: Scene): void {
    const { view, rows, height_px, highlight } = scene;
    const pen = (this.pen = cleared(this.canvas, view.width_px, height_px));
    this.font ||= getComputedStyle(this.canvas).fontFamily;
    pen.textBaseline = "middle";
    this.ruler(scene);
    for (const row of rows) this.lane(row, view);
    if (highlight) {
      const [left, width] = this.extent(highlight, view);
      pen.fillStyle = this.colour("--accent");
      pen.fillRect(left, RULER_PX - 3, width, 3);
      for (const x of [left, left + width - 1]) pen.fillRect(x, RULER_PX, 1, height_px);
      pen.globalAlpha = 0.14;
      pen.fillRect(left, 0, width, height_px);
      pen.globalAlpha = 1;
    }
  }

  private ruler({ view, frames }: Scene): void {
    const { pen } = this;
    const [step_ms, parts] = STEPS.find(([ms]) => ms / view.ms_per_px >= LABEL_PX) ?? [21600e3, 6];
    const tick = (time_ms: number, height: number) =>
      pen.fillRect(Math.round(view.x(time_ms)), RULER_PX - height, 1, height);
    const [first, last] = [frames.indexAt(view.start_ms), frames.indexAt(view.end_ms)];
    const eachFrame = last > first && view.width_px / (last - first) >= FRAME_TICK_PX;
    const from_ms = Math.floor(view.start_ms / step_ms) * step_ms;

    pen.fillStyle = this.colour("--muted");
    pen.globalAlpha = 0.5;
    if (eachFrame) for (let index = first; index <= last; index++) tick(frames.edge(index), 5);
    else for (let at = from_ms; at < view.end_ms; at += step_ms / parts) tick(at, 4);
    for (let at = from_ms; at < view.end_ms; at += step_ms) tick(at, 16);
    pen.globalAlpha = 1;
    pen.font = `11px ${this.font}`;
    for (let at = from_ms; at < view.end_ms; at += step_ms) {
      const text = timeText(at, step_ms < 1000 ? 1 : 0);
      const x = Math.round(view.x(at)) + 5;
      if (x + pen.measureText(text).width < view.width_px) pen.fillText(text, x, 10);
    }
  }

  private lane(row: Row, view: Viewport): void {
    const { pen } = this;
    const { blocks, placeholder } = row.lane;
    pen.fillStyle = this.colour("--raised");
    this.box(0, view.width_px, row);
    pen.fill();
    if (placeholder && !blocks.length) {
      pen.font = `13px ${this.font}`;
      pen.fillStyle = this.colour("--muted");
      const left = Math.max(8, (view.width_px - pen.measureText(placeholder).width) / 2);
      pen.fillText(placeholder, left, row.top_px + row.height_px / 2);
    }
    pen.font = `600 12px ${this.font}`;
    const visible = blocks.slice(
      firstIndex(blocks, (block) => block.end_ms >= view.start_ms),
      firstIndex(blocks, (block) => block.start_ms > view.end_ms),
    );
    for (const block of visible) this.block(block, row, view);
    for (const block of visible) if (block.selected) this.outline(block, row, view);
  }

  private block(block: Block, row: Row, view: Viewport): void {
    const { pen } = this;
    const [left, width] = this.extent(block, view);
    const colour = this.colour(block.colour);
    pen.globalAlpha = block.opacity ?? 1;
    pen.fillStyle = colour;
    if (width < 5) pen.fillRect(left, row.top_px, width, row.height_px);
    else {
      if (block.hatched) pen.fillStyle = this.hatch(colour);
      // A hairline between blocks that touch.
      this.box(left, width - 1, row);
      pen.fill();
    }
    pen.globalAlpha = 1;
    if (!block.label || width < 14) return;
    // A narrow block spends its room on letters: colour alone does not tell a dozen classes apart.
    const [inset, ellipsis] = width < 48 && !block.hatched ? [3, ""] : [8, "…"];
    const x = Math.max(left, 0) + inset;
    const room = left + width - x - inset / 2;
    let text = block.note ? `${block.label} · ${block.note}` : block.label;
    if (pen.measureText(text).width > room) text = block.label;
    for (let kept = Math.min(text.length - 1, room / 4); pen.measureText(text).width > room;) {
      if (kept < 1) return;
      text = `${block.label.slice(0, kept--).trimEnd()}${ellipsis}`;
    }
    const seeThrough = block.hatched === true || (block.opacity ?? 1) < 0.7;
    pen.fillStyle = seeThrough ? this.colour("--text") : inkOn(colour);
    pen.fillText(text, x, row.top_px + row.height_px / 2 + 0.5);
  }

  private outline(block: Block, row: Row, view: Viewport): void {
    const { pen } = this;
    const [left, width] = this.extent(block, view);
    pen.strokeStyle = pen.fillStyle = this.colour("--text");
    pen.lineWidth = 2;
    this.box(left + 1, Math.max(1, width - 3), row, 1);
    pen.stroke();
    if (!row.lane.pointer || width < 24) return;
    pen.beginPath();
    for (const x of [left, left + width - 6]) {
      pen.roundRect(x, row.top_px + row.height_px / 2 - 8, 5, 16, 2);
    }
    pen.fill();
  }

  private box(left: number, width: number, { top_px, height_px }: Row, inset = 0): void {
    this.pen.beginPath();
    this.pen.roundRect(left, top_px + inset, width, height_px - 2 * inset, 4 - inset);
  }

  /** Left and width in whole pixels, cut off just out of sight, and never too thin to see. */
  private extent({ start_ms, end_ms }: Stretch, view: Viewport): [number, number] {
    const left = Math.max(-10, Math.round(view.x(start_ms)));
    return [left, Math.max(1, Math.min(view.width_px + 10, Math.round(view.x(end_ms))) - left)];
  }

  private hatch(colour: string): CanvasPattern | string {
    let pattern = this.hatches.get(colour);
    if (!pattern) {
      const tile = new OffscreenCanvas(8, 8).getContext("2d");
      if (!tile) return colour;
      tile.fillStyle = tile.strokeStyle = colour;
      tile.globalAlpha = 0.25;
      tile.fillRect(0, 0, 8, 8);
      tile.globalAlpha = 0.55;
      tile.lineWidth = 2;
      tile.stroke(new Path2D("M-2 2l4-4M0 8l8-8M6 10l4-4"));
      pattern = this.pen.createPattern(tile.canvas, "repeat") ?? colour;
      this.hatches.set(colour, pattern);
    }
    return pattern;
  }

  /** A canvas understands neither `var()` nor `light-dark()`, so CSS works the colour out. */
  private colour(name: string): string {
    let colour = this.colours.get(name);
    if (!colour) {
      this.canvas.style.color = name.startsWith("--") ? `var(${name})` : name;
      colour = getComputedStyle(this.canvas).color;
      this.colours.set(name, colour);
    }
    return colour;
  }
}

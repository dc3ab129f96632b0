import type { Stretch } from "../api/types";
import { element, oncePerFrame } from "../dom/elements";
import type { Extent, Player } from "../player/player";
import { clamp } from "../time/search";
import { Film } from "./film";
import { type Drag, FILM_PX, type Lane, type Pointer, RULER_PX, stack } from "./lanes";
import { Painter } from "./painter";
import { Viewport } from "./viewport";

const FEWEST_FRAMES = 12;
const CLICK_SLACK_PX = 3;
const THIN_PX = 2;
const CLEAR_PX = 12;

/**
 * A player's time as a ruler, a filmstrip and lanes. It follows the player, and scrubs it.
 *
 * The root carries the stretch in view as `data-start-ms` and `data-end-ms`.
 */
export class Timeline {
  private view = new Viewport(1, 1);
  private layout = stack([]);
  private highlighted: Stretch | null = null;
  private named = "";
  private followed_ms = 0;
  private before_fit_ms = 1;
  private held: { drag: Drag; from_px: number; moved: boolean; last: PointerEvent } | null = null;
  private hover: PointerEvent | null = null;

  private readonly painter = new Painter();
  private readonly film = new Film();
  private readonly names = element("div", "timeline-names");
  private readonly playhead = element("div", "timeline-playhead");
  private readonly hairline = element("div", "timeline-hairline");
  private readonly thumb = element("div");
  private readonly track = element("div", "timeline-track");
  private readonly redraw = oncePerFrame(() => this.draw());

  constructor(
    private readonly root: HTMLElement,
    private readonly player: Player,
  ) {
    const { track, film, painter } = this;
    const scrollbar = element("div", "timeline-scrollbar", this.thumb);
    track.append(element("div", "timeline-film", film.strip), painter.canvas);
    track.append(this.hairline, this.playhead, film.preview);
    root.classList.add("timeline");
    root.append(this.names, track, scrollbar);

    player.on("load", (footage) => this.load(footage));
    player.on("change", () => {
      if (player.time_ms !== this.followed_ms && !this.held) this.view.reveal(player.time_ms);
      this.followed_ms = player.time_ms;
      this.redraw();
    });
    new ResizeObserver(() => {
      this.view.width_px = track.clientWidth || 1;
      this.redraw();
    }).observe(track);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      painter.forgetColours();
      this.redraw();
    });
    this.listenToPointer();
    this.listenToScrollbar(scrollbar);
  }

  /** Replaces the lanes. Cheap enough to call on every frame of a drag. */
  setLanes(lanes: readonly Lane[]): void {
    this.layout = stack(lanes);
    const named = JSON.stringify(
      this.layout.rows.map((row) => [row.lane.name, row.lane.tag, row.top_px, row.height_px]),
    );
    if (named !== this.named) {
      this.named = named;
      this.names.hidden = !lanes.some((lane) => lane.name);
      this.names.replaceChildren(
        ...this.layout.rows.map(({ lane, top_px, height_px }) => {
          const name = element("div", "", element("span", "", lane.name ?? ""));
          if (lane.tag) name.append(" ", element("span", "tag warn", lane.tag));
          name.title = name.textContent;
          Object.assign(name.style, { top: `${top_px}px`, lineHeight: `${height_px}px` });
          return name;
        }),
      );
    }
    this.redraw();
  }

  /** Tints a stretch across all lanes. */
  highlight(stretch: Stretch | null): void {
    this.highlighted = stretch;
    this.redraw();
  }

  /** Zooms so that a stretch fills the width. */
  show(stretch: Stretch): void {
    this.view.show(stretch);
    this.redraw();
  }

  /** Shows the whole video; from there, goes back to the last zoom, around the playhead. */
  fit(): void {
    const { view } = this;
    if (view.whole) this.showAround(this.before_fit_ms);
    else {
      this.before_fit_ms = view.span_ms;
      this.show({ start_ms: 0, end_ms: view.duration_ms });
    }
  }

  /** Zooms in if a stretch this long is too thin to see, unless that view was asked for. */
  makeVisible(length_ms: number): void {
    const { view } = this;
    const untouched = view.whole && this.before_fit_ms === view.duration_ms;
    if (untouched && length_ms < THIN_PX * view.ms_per_px) {
      this.showAround((length_ms * view.width_px) / CLEAR_PX);
    }
  }

  /** Zooms in by a factor, around the playhead. */
  zoom(factor: number): void {
    this.view.reveal(this.player.time_ms);
    this.view.zoom(factor, this.player.time_ms);
    this.redraw();
  }

  private showAround(span_ms: number): void {
    const { time_ms } = this.player;
    this.show({ start_ms: time_ms - span_ms / 2, end_ms: time_ms + span_ms / 2 });
  }

  private load(footage: Extent): void {
    this.cancelDrag();
    this.view = new Viewport(footage.duration_ms, (FEWEST_FRAMES * 1000) / footage.frame_rate);
    this.view.width_px = this.track.clientWidth || 1;
    this.before_fit_ms = footage.duration_ms;
    this.highlighted = null;
    void this.film.load(footage.filmstrip).then(this.redraw);
  }

  private listenToPointer(): void {
    const { track } = this;
    track.onpointerdown = (event) => {
      if (event.button !== 0 || this.held) return;
      track.setPointerCapture(event.pointerId);
      const at = this.pointer(event);
      const drag = this.laneAt(event)?.pointer?.press(at) ?? this.scrub(at);
      this.held = { drag, from_px: event.clientX, moved: false, last: event };
      this.redraw();
    };
    track.onpointermove = (event) => {
      this.hover = event;
      const { held } = this;
      if (held) {
        held.last = event;
        held.moved ||= Math.abs(event.clientX - held.from_px) > CLICK_SLACK_PX;
        if (held.moved) held.drag.move(this.pointer(event));
      } else track.style.cursor = this.laneAt(event)?.pointer?.cursor(this.pointer(event)) ?? "";
      this.redraw();
    };
    track.onpointerup = (event) => {
      const { held } = this;
      this.held = null;
      held?.drag.release(this.pointer(event), held.moved);
      this.redraw();
    };
    track.onpointercancel = () => this.cancelDrag();
    track.onpointerleave = () => {
      this.hover = null;
      this.redraw();
    };
    const escape = (event: KeyboardEvent) => {
      if (event.key !== "Escape" || !this.held) return;
      event.preventDefault();
      this.cancelDrag();
    };
    document.addEventListener("keydown", escape, { capture: true });
    track.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  private listenToScrollbar(bar: HTMLElement): void {
    const timeAt = ({ clientX }: PointerEvent) =>
      ((clientX - bar.getBoundingClientRect().left) / bar.clientWidth) * this.view.duration_ms;
    let grip_ms = 0;
    bar.onpointerdown = (event) => {
      bar.setPointerCapture(event.pointerId);
      const onThumb = event.target === this.thumb;
      grip_ms = onThumb ? timeAt(event) - this.view.start_ms : this.view.span_ms / 2;
      bar.onpointermove?.(event);
    };
    bar.onpointermove = (event) => {
      if (!bar.hasPointerCapture(event.pointerId)) return;
      this.view.panTo(timeAt(event) - grip_ms);
      this.redraw();
    };
  }

  private wheel(event: WheelEvent): void {
    event.preventDefault();
    const { view } = this;
    const { deltaX, deltaY } = event;
    if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
      view.panTo(view.start_ms + (deltaX || deltaY) * view.ms_per_px);
    } else {
      // A pinch arrives as a wheel with Ctrl, in far smaller steps.
      const doublings = clamp(-deltaY / (event.ctrlKey ? 50 : 200), -1, 1);
      view.zoom(2 ** doublings, this.pointer(event).time_ms);
    }
    this.redraw();
  }

  private scrub(from: Pointer): Drag {
    const move = ({ time_ms }: Pointer) => this.player.seek(time_ms);
    move(from);
    return { move, release: () => undefined };
  }

  private cancelDrag(): void {
    this.held?.drag.cancel?.();
    this.held = null;
  }

  private offset(event: MouseEvent): number {
    return event.clientX - this.track.getBoundingClientRect().left;
  }

  private pointer(event: MouseEvent): Pointer {
    const { view } = this;
    const time_ms = view.time(clamp(this.offset(event), 0, view.width_px));
    const { shiftKey, altKey } = event;
    return { time_ms: Math.round(time_ms), ms_per_px: view.ms_per_px, shiftKey, altKey };
  }

  private laneAt(event: MouseEvent): Lane | undefined {
    const y_px = event.clientY - this.track.getBoundingClientRect().top;
    if (y_px < RULER_PX + FILM_PX) return undefined;
    // The gap above a lane counts as that lane: thin lanes are easy to miss.
    return this.layout.rows.find((row) => y_px < row.top_px + row.height_px)?.lane;
  }

  /** A drag held beyond either side scrolls that way, faster the further out it is. */
  private scrollUnderDrag(): void {
    const { held, view } = this;
    if (!held?.moved) return;
    const x_px = this.offset(held.last);
    const from_ms = view.start_ms;
    view.panTo(from_ms + (x_px - clamp(x_px, 0, view.width_px)) * view.ms_per_px);
    if (view.start_ms === from_ms) return;
    held.drag.move(this.pointer(held.last));
    this.redraw();
  }

  private draw(): void {
    this.scrollUnderDrag();
    const { view, player, root, film } = this;
    const hover_ms = this.hover && !this.held ? this.pointer(this.hover).time_ms : null;
    this.painter.paint({
      view,
      frames: player.frames,
      highlight: this.highlighted,
      ...this.layout,
    });
    film.paint(view);

    this.playhead.hidden = !view.holds(player.time_ms);
    this.playhead.style.translate = `${Math.round(view.x(player.time_ms))}px`;
    this.hairline.hidden = film.preview.hidden = hover_ms === null;
    if (hover_ms !== null) {
      this.hairline.style.translate = `${Math.round(view.x(hover_ms))}px`;
      film.showPreview(player.frames.floor(hover_ms), view);
    }
    root.classList.toggle("zoomed", !view.whole);
    root.dataset.startMs = String(view.start_ms);
    root.dataset.endMs = String(view.end_ms);
    this.thumb.style.left = `${(100 * (view.start_ms + view.span_ms / 2)) / view.duration_ms}%`;
    this.thumb.style.width = `${(100 * view.span_ms) / view.duration_ms}%`;
  }
}

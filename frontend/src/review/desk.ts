import type { Project, Stretch } from "../api/types";
import { byId } from "../dom/elements";
import type { Player } from "../player/player";
import type { Timeline } from "../timeline/timeline";
import { Gate } from "./gate";
import { lengthOf, type Selection, selectionOf } from "./selection";
import { asAsked } from "./suspects";
import type { Question, Review } from "./types";

// Less than this of anything, looped, only flickers.
const WATCHABLE_MS = 1000;

/** The video's length, or where there is none, as far as its labels go. */
function durationOf({ video, ballots, rulings, reference }: Review): number {
  const ends = [...ballots.flatMap(({ marks }) => marks), ...rulings, ...(reference ?? [])];
  return video.duration_ms ?? ends.reduce((most, { end_ms }) => Math.max(most, end_ms), 1000);
}

/** What lies before the lead: one video's review, and the stretch selected on it. */
export class Desk {
  review: Review | null = null;
  selection: Selection | null = null;
  readonly gate: Gate;
  private readonly listeners: (() => void)[] = [];
  private readonly stage = byId("stage");

  constructor(
    readonly project: Project,
    readonly player: Player,
    private readonly timeline: Timeline,
  ) {
    this.gate = new Gate(byId("review"), () => this.pictureIsUp());
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Takes a newer review of the same video, or another video. */
  async show(review: Review): Promise<void> {
    const same = review.video.id === this.review?.video.id;
    this.review = asAsked(review);
    if (!same) {
      this.gate.close();
      this.selection = null;
    }
    this.changed();
    if (same) return;
    if (review.footage) await this.player.load(review.footage);
    else this.player.loadBlank(durationOf(review));
  }

  clear(): void {
    this.gate.close();
    this.player.unload();
    this.review = this.selection = null;
    this.changed();
  }

  /** Changes the selection, and leaves the picture and the zoom alone. */
  select(selection: Selection | null): void {
    this.selection = selection;
    this.changed();
  }

  /** Selects a stretch, zooms to it and loops it. */
  present(selection: Selection): void {
    this.select(selection);
    this.loop();
    const room_ms = Math.max(
      1.5 * this.project.sample_ms,
      this.context_ms,
      lengthOf(selection) / 2,
    );
    const margin_ms = this.review?.footage ? room_ms : 4 * room_ms;
    this.timeline.show(this.widened(selection, margin_ms));
    this.gate.openOnceShown();
  }

  ask(question: Question): void {
    this.present(selectionOf(question, question));
  }

  loop(): void {
    const { selection } = this;
    if (selection)
      this.play(selection, selection.question !== null || lengthOf(selection) < WATCHABLE_MS);
  }

  /** Loops a stretch, or with no footage, goes to it. */
  play(stretch: Stretch, withContext: boolean): void {
    const looped = this.widened(stretch, withContext ? this.context_ms : 0);
    if (this.review?.footage) this.player.loop(looped);
    else this.player.seek(stretch.start_ms);
  }

  /** Fetches the moment at which a stretch of another video will open. */
  preload({ footage }: Review, { start_ms }: Stretch): void {
    if (footage) this.player.preload(footage, Math.max(0, start_ms - this.context_ms));
  }

  changed(): void {
    for (const listener of this.listeners) listener();
  }

  private get context_ms(): number {
    return Math.max(this.project.sample_ms / 2, WATCHABLE_MS);
  }

  private widened({ start_ms, end_ms }: Stretch, by_ms: number): Stretch {
    return {
      start_ms: Math.max(0, start_ms - by_ms),
      end_ms: Math.min(this.player.frames.duration_ms, end_ms + by_ms),
    };
  }

  private pictureIsUp(): boolean {
    if (!this.review?.footage) return true;
    const video = this.stage.querySelector<HTMLVideoElement>("video:not(.standby)");
    if (!video || !this.player.ready) return false;
    return !video.seeking && video.readyState >= video.HAVE_CURRENT_DATA;
  }
}

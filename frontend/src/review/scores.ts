/** A run's scores as a lane. Nothing is fetched or shown until the lead asks. */

import { api, ApiError } from "../api/client";
import type { Mark } from "../api/types";
import { find } from "../dom/elements";
import { say } from "../panels/messages";
import type { Lane } from "../timeline/lanes";
import type { Desk } from "./desk";
import type { Words } from "./words";

const POLL_MS = 1000;

interface Answer {
  run_number: number;
  trained_on: boolean;
  job: { state: string; progress: number; error: string } | null;
  slices: (Mark & { confidence: number })[];
}

export class Scores {
  private shown = false;
  /** The video and run that `lane` is for. */
  private wanted = "";
  private lane: Lane | null = null;
  private readonly run = find("#scored-by", HTMLSelectElement);

  constructor(
    private readonly desk: Desk,
    private readonly words: Words,
  ) {
    desk.onChange(() => this.follow());
    this.run.onchange = () => {
      this.shown = true;
      desk.changed();
    };
  }

  get lanes(): Lane[] {
    return this.lane ? [this.lane] : [];
  }

  toggle(): void {
    if (!this.run.value) say("There is no finished run yet.");
    else this.shown = !this.shown;
    this.desk.changed();
  }

  private follow(): void {
    const video_id = this.desk.review?.video.id;
    const wanted = this.shown && video_id ? `${video_id} ${this.run.value}` : "";
    find('[data-command="scores"]', HTMLElement).ariaPressed = String(this.shown);
    if (wanted === this.wanted) return;
    this.wanted = wanted;
    this.lane = wanted ? this.waiting("Asking…") : null;
    if (wanted) void this.fetch(wanted, `videos/${video_id ?? 0}/scores/`, Number(this.run.value));
  }

  private async fetch(wanted: string, path: string, run_id: number): Promise<void> {
    for (let first = true, busy = true; busy && wanted === this.wanted; first = false) {
      let lane: Lane;
      try {
        const answer = await (first
          ? api<Answer>("POST", path, { run_id })
          : api<Answer>("GET", `${path}?run_id=${run_id}`));
        busy = ["queued", "running"].includes(answer.job?.state ?? "");
        lane = this.laneOf(answer);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        [busy, lane] = [false, this.waiting(error.message)];
      }
      if (wanted !== this.wanted) return;
      this.lane = lane;
      this.desk.changed();
      if (busy) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  private waiting(placeholder: string): Lane {
    return { name: "Model", apart: true, height_px: 18, blocks: [], placeholder };
  }

  private laneOf({ run_number, trained_on, job, slices }: Answer): Lane {
    const states: Record<string, string> = {
      queued: "Waiting for the training worker",
      running: `Scoring, ${Math.round(100 * (job?.progress ?? 0))} %`,
    };
    return {
      ...this.waiting(states[job?.state ?? ""] ?? job?.error ?? ""),
      name: `Run ${run_number}`,
      tag: trained_on ? "trained on it" : "",
      blocks: slices.map(({ start_ms, end_ms, class_id, confidence }) => ({
        start_ms,
        end_ms,
        colour: this.words.colour(class_id),
        label: this.words.name(class_id),
        note: `${Math.round(100 * confidence)} %`,
        opacity: confidence,
      })),
    };
  }
}

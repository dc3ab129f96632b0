import { api, ApiError } from "../api/client";
import type { Example } from "../api/types";
import { byId, find } from "../dom/elements";
import type { Binding } from "../keys/table";
import { openForm } from "../panels/forms";
import type { Guidelines } from "../panels/guidelines";
import { say, showProblem } from "../panels/messages";
import { stretchAt } from "../time/search";
import type { Desk } from "./desk";
import type { Flow } from "./flow";
import type { Names } from "./names";
import type { Note, Review } from "./types";
import { plural, stretchText } from "./words";

interface Action {
  /** Its button's `data-command`. */
  id: string;
  does: string;
  keys?: string[];
  offered: (review: Review) => boolean;
  run: () => void;
}

const voted = ({ video }: Review) => video.stage === "voted";
const excluded = ({ video }: Review) => video.stage === "excluded";

/** What a lead can do to a video, short of ruling. */
export class Oversight {
  private readonly actions: Action[];

  constructor(
    private readonly desk: Desk,
    private readonly flow: Flow,
    private readonly names: Names,
    private readonly guidelines: Guidelines,
  ) {
    const call =
      (method: "POST" | "PATCH" | "DELETE", path: string, done: string, body?: object) => () =>
        this.atOnce(async (id) => api(method, `videos/${id}/${path}/`, body).then(() => done));
    // prettier-ignore
    this.actions = [
      { id: "example", keys: ["E"], does: "Make the stretch a guideline example", offered: (it) => voted(it) && !!it.footage, run: () => this.example() },
      { id: "send-back", does: "Return ballots to their labellers", offered: (it) => !!it.footage && !excluded(it) && it.video.ballots_counted > 0, run: () => this.sendBack() },
      { id: "one-more", does: "The video leaves the table until it comes", offered: (it) => voted(it) && !!it.footage, run: call("POST", "one-more", "One more ballot is asked for. The video is out of the table until it comes.") },
      { id: "close", does: "Vote with the ballots that it has", offered: (it) => !voted(it) && !excluded(it) && it.video.ballots_counted > 0, run: call("POST", "close", "Closed, and voted on.") },
      { id: "gold", does: "Score labellers against an answer", offered: (it) => voted(it) || it.ballots.length > 0, run: () => this.gold() },
      { id: "no-reference", does: "Delete the video’s reference", offered: (it) => !!it.reference, run: () => this.removeReference() },
      { id: "practice", does: "Everyone labels it, and it stays out of builds", offered: (it) => !it.video.practice, run: call("PATCH", "flags", "This is now a practice video.", { practice: true }) },
      { id: "no-practice", does: "Count it like any other video", offered: (it) => it.video.practice, run: call("PATCH", "flags", "This is no longer a practice video.", { practice: false }) },
      { id: "exclude", does: "Keep it out of the table. Nothing is deleted", offered: (it) => !excluded(it), run: call("PATCH", "flags", "Excluded. Its ballots and rulings are kept.", { excluded: true }) },
      { id: "include", does: "Bring it back", offered: excluded, run: call("PATCH", "flags", "Included again.", { excluded: false }) },
    ];
    desk.onChange(() => {
      for (const { id, offered } of this.actions) {
        find(`[data-command="${id}"]`, HTMLElement).hidden = !desk.review || !offered(desk.review);
      }
    });
  }

  get bindings(): Binding[] {
    return this.actions.map(({ id, does, keys = [], offered, run }) => ({
      group: "Rule",
      id,
      does,
      keys,
      run: () => {
        byId("actions").togglePopover(false);
        if (this.desk.review && offered(this.desk.review)) run();
      },
    }));
  }

  answer(note: Note): void {
    find("#answer .prose", HTMLElement).textContent = note.text;
    this.withForm("answer", async (_, fields) => {
      await api("PUT", `notes/${note.id}/answer/`, fields);
      return "The note is answered.";
    });
  }

  private example(): void {
    const { selection, review, project } = this.desk;
    if (!selection || !review) {
      say("Select the stretch to show as an example first.");
      return;
    }
    const { start_ms, end_ms } = selection;
    const there = stretchAt(review.instances, (start_ms + end_ms) / 2);
    byId("example-stretch").textContent = stretchText(selection);
    if (there) find("#example select", HTMLSelectElement).value = String(there.class_id);
    this.withForm("example", async (id, fields) => {
      const body = { ...fields, start_ms, end_ms };
      project.examples.push(await api<Example>("POST", `videos/${id}/examples/`, body));
      this.guidelines.refresh();
      return "The example is in the guidelines.";
    });
  }

  private sendBack(): void {
    this.offerBallots("send-back", "Every ballot", true);
    this.withForm("send-back", async (id, fields) => {
      const { count } = await api<{ count: number }>("POST", `videos/${id}/send-back/`, fields);
      if (!count)
        throw new ApiError(400, "Only someone who still labels here can revise a ballot.");
      return `Sent back ${plural(count, "ballot")}. The video is out of the table meanwhile.`;
    });
  }

  private gold(): void {
    const { review } = this.desk;
    this.offerBallots("gold", review && voted(review) ? "The vote, with its rulings" : "", false);
    this.withForm("gold", async (id, fields) => {
      await api("PUT", `videos/${id}/reference/`, fields);
      return "This video is now gold.";
    });
  }

  private removeReference(): void {
    this.withForm("no-reference", async (id) => {
      await api("DELETE", `videos/${id}/reference/`);
      return "The reference is removed.";
    });
  }

  private offerBallots(dialog: string, all: string, onlyCounted: boolean): void {
    const { review } = this.desk;
    const options = (review ? this.names.ballots(review) : [])
      .filter(({ ballot }) => ballot.counts || !onlyCounted)
      .map(({ ballot, name }) => new Option(name, String(ballot.labeller_id)));
    if (all) options.unshift(new Option(all, ""));
    find(`#${dialog} select`, HTMLSelectElement).replaceChildren(...options);
  }

  /** Fields left empty are not sent. */
  private withForm(id: string, send: (video_id: number, fields: object) => Promise<string>): void {
    openForm(id, (fields) => {
      const filled = Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
      return this.flow.change((video_id) => send(video_id, filled));
    });
  }

  private atOnce(send: (video_id: number) => Promise<string>): void {
    this.flow.change(send).catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      showProblem(error, error.message);
    });
  }
}

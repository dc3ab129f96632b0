import { api, ApiError } from "../api/client";
import type { Stretch } from "../api/types";
import { find } from "../dom/elements";
import { say, showProblem } from "../panels/messages";
import { stretchAt } from "../time/search";
import type { Desk } from "./desk";
import type { Queue } from "./queue";
import {
  longest,
  overlap,
  rulingsFor,
  rulingsKept,
  sameStretch,
  type Selection,
  selectionOf,
  standing,
} from "./selection";
import { showFinished } from "./status";
import { asAsked } from "./suspects";
import type { Choice, Decided, Item, Review } from "./types";
import type { Words } from "./words";

interface Made {
  ruling_id: number;
  selection: Selection;
  item: Item | null;
  reason: string;
}

/** A lead's round: show a question, take the ruling, show the next. */
export class Flow {
  /** The dispute being worked through, which may take several questions. */
  private item: Item | null = null;
  private made: Made[] = [];
  private turn: Promise<void> = Promise.resolve();
  private busy = 0;
  private readonly reason = find("#reason", HTMLInputElement);

  constructor(
    private readonly desk: Desk,
    private readonly words: Words,
    /** Null on the page of one video. */
    private readonly queue: Queue | null,
  ) {}

  get canUndo(): boolean {
    return this.made.length > 0;
  }

  /** Opens one video at the stretch or the moment that its address names. */
  async openVideo(review: Review, query: URLSearchParams): Promise<void> {
    const { desk } = this;
    await desk.show(review);
    const time = (name: string) =>
      Math.min(parseInt(query.get(name) ?? ""), desk.player.frames.duration_ms);
    const [start_ms, end_ms, at_ms] = [time("start_ms"), time("end_ms"), time("at_ms")];
    if (start_ms >= 0 && start_ms < end_ms) {
      const item = review.disputes.find((each) => sameStretch(each, { start_ms, end_ms }));
      if (item) this.take(item);
      else desk.present({ start_ms, end_ms, question: null });
    } else if (at_ms >= 0) this.goTo(at_ms);
    else if (review.disputes[0]) this.take(review.disputes[0]);
  }

  /** Starts on the queue, with whatever was passed over back in it. */
  openQueue(): void {
    if (this.queue) this.queue.passed = [];
    void this.inTurn(() => this.moveOn());
  }

  /** Loops around a moment, and selects what the vote has there. */
  goTo(at_ms: number): void {
    const { desk } = this;
    if (!desk.review) return;
    const question = stretchAt(desk.review.questions, at_ms);
    const there = question ?? stretchAt(desk.review.instances, at_ms);
    if (there) desk.present(selectionOf(there, question ?? null));
    else desk.select(null);
    desk.play({ start_ms: at_ms, end_ms: at_ms }, true);
  }

  /** Call at the key press. What it gives rules on what was on screen then, or not at all. */
  beginRuling(event: Event): (choice: Choice) => void {
    const selection = this.admitted(event);
    return (choice) => {
      if (selection && selection === this.desk.selection) {
        this.send(selection, rulingsFor(selection, choice), this.reason.value);
      }
    };
  }

  keep(event: Event): void {
    const question = this.desk.selection?.question;
    if (!question || !standing(question)) return;
    const selection = this.admitted(event);
    const why = question.stale_ruling ? "after the ballots changed" : "against a model's doubt";
    const reason = this.reason.value || `Kept ${why}.`;
    if (selection) this.send(selection, rulingsKept(question), reason);
  }

  /** Moves on, and leaves what is unsettled in the queue. */
  pass(): void {
    const { desk, queue, item } = this;
    if (this.busy || !desk.review) return;
    if (!queue) {
      this.step(1);
      return;
    }
    // One question can stand for several rows: a stale ruling has one for each of its stretches.
    const asked = desk.review.questions.filter((each) => item && overlap(each, item));
    queue.passed.push(...desk.review.disputes.filter((row) => asked.some((q) => overlap(q, row))));
    this.reason.value = "";
    void this.inTurn(() => this.moveOn());
  }

  /** To the next or the previous question on this video, round and round. */
  step(direction: -1 | 1): void {
    const { review, selection, player } = this.desk;
    if (this.busy || !review) return;
    const questions = direction > 0 ? review.questions : review.questions.toReversed();
    const from_ms = (selection?.question ?? selection)?.start_ms ?? player.time_ms;
    const next = questions.find(({ start_ms }) => Math.sign(start_ms - from_ms) === direction);
    const question = next ?? questions[0];
    showProblem(null);
    if (question) this.desk.ask(question);
    else say("Nothing on this video is in dispute.");
  }

  /** Takes back the last ruling made on this page, on whichever video, and asks again. */
  undo(): void {
    void this.inTurn(async () => {
      const last = this.made.at(-1);
      if (!last) {
        say("Nothing was ruled on this page. Older rulings are in the history.");
        return;
      }
      await this.takeBack([last.ruling_id]);
      this.reason.value = last.reason;
      this.item = last.item;
      this.desk.present(last.selection);
    });
  }

  /** Takes back a decision from the history. */
  undoDecision(ruling_ids: number[], stretch: Stretch): void {
    void this.inTurn(async () => {
      const review = await this.takeBack(ruling_ids);
      const question = longest(review.questions.filter((each) => overlap(each, stretch)));
      if (question) this.desk.ask(question);
    });
  }

  /** Changes the video on the desk, and shows it as it then stands. Throws if that is refused. */
  async change(request: (video_id: number) => Promise<string>): Promise<void> {
    await this.turn;
    const { review } = this.desk;
    if (!review) return;
    say(await request(review.video.id));
    await this.inTurn(() => this.refresh(review));
  }

  /** The selection, if the lead has been shown it and it can be ruled on. */
  private admitted(event: Event): Selection | null {
    const { review, selection, gate } = this.desk;
    if (!review) return null;
    if (!gate.admits(event) && (selection ?? this.busy)) {
      if (!this.busy) say("Not ruled: that key came before this was on screen.");
    } else if (review.video.stage !== "voted") say("Only a voted video can be ruled on.");
    else if (!selection) say("Select a stretch first: drag across the lanes, or click a mark.");
    else return selection;
    return null;
  }

  private send(selection: Selection, rulings: Decided[], reason: string): void {
    const { desk, item } = this;
    const { review } = desk;
    if (!review || this.busy) return;
    const main = longest(rulings);
    const body = {
      ...main,
      along_with: rulings.filter((each) => each !== main),
      reason,
      last_seen: review.rulings.at(-1)?.id ?? 0,
    };
    void this.inTurn(async () => {
      let after: Review & { ruling_id: number };
      try {
        after = await api("POST", `videos/${review.video.id}/rulings/`, body);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error.status === 409) await this.refresh(review);
        const again = error.status === 409 && desk.review?.video.stage === "voted";
        const advice = again ? " Press your key again to replace it, or X to leave it." : "";
        showProblem(error, `Not ruled. ${error.message}${advice}`);
        return;
      }
      this.made.push({ ruling_id: after.ruling_id, selection, item, reason: this.reason.value });
      this.reason.value = "";
      say(this.words.ruled(rulings, review, after));
      await desk.show(after);
      await this.carryOn(selection, review, asAsked(after));
    });
  }

  /** What is left of a dispute is read afresh: a ruling can turn other parts into slivers. */
  private async carryOn(ruled: Selection, before: Review, after: Review): Promise<void> {
    const { desk, queue, item } = this;
    const onItem = item && overlap(item, ruled);
    const dispute = onItem ? item : before.disputes.find((each) => overlap(each, ruled));
    const remaining = (of: Stretch) => longest(after.questions.filter((q) => overlap(q, of)));
    const question = dispute && remaining(dispute);
    desk.select(selectionOf(ruled, null));
    if (question) desk.ask(question);
    else if (!dispute) return;
    else if (!queue) {
      const next = after.disputes.find(({ start_ms }) => start_ms >= dispute.end_ms);
      this.take(next ?? after.disputes[0]);
    } else if (item && remaining(item)) {
      this.take(item);
      this.lookAhead();
    } else {
      queue.left = Math.max(0, queue.left - 1);
      await this.moveOn();
    }
  }

  /** The longest question comes first: its ruling may leave the others as slivers. */
  private take(item: Item | undefined): void {
    const questions = this.desk.review?.questions ?? [];
    const question = item && longest(questions.filter((each) => overlap(each, item)));
    this.item = item ?? null;
    if (question) this.desk.ask(question);
  }

  private async moveOn(): Promise<void> {
    const { desk, queue } = this;
    if (!queue) return;
    const next = await queue.next(desk.review).catch((error: unknown) => {
      desk.clear();
      throw error;
    });
    if (next) await desk.show(next.review);
    else {
      desk.clear();
      showFinished(null, queue.left, this.made.length);
    }
    this.take(next?.item);
    this.lookAhead();
  }

  private lookAhead(): void {
    const { item } = this;
    if (!item) return;
    void this.queue?.lookAhead(item, this.desk.review).then((next) => {
      if (next && item === this.item) this.desk.preload(next.review, next.item);
    });
  }

  private async takeBack(ruling_ids: number[]): Promise<Review> {
    const review = await api<Review>("DELETE", `rulings/${ruling_ids[0] ?? 0}/`);
    const last = this.made.find(({ ruling_id }) => ruling_ids.includes(ruling_id));
    this.made = this.made.filter((each) => each !== last);
    if (review.video.id !== this.desk.review?.video.id) this.item = last?.item ?? null;
    await this.desk.show(review);
    say("The ruling is undone.");
    // After the caller has chosen the item.
    void this.turn.then(() => this.lookAhead());
    return review;
  }

  private async refresh({ video }: Review): Promise<void> {
    try {
      await this.desk.show(await api<Review>("GET", `videos/${video.id}/review/`));
      this.lookAhead();
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 403) throw error;
      // The lead's own ballot was sent back, so the video is withheld from them again.
      if (this.queue) await this.moveOn();
      else location.reload();
    }
  }

  /** One thing at a time, so that an undo pressed during a ruling undoes that ruling. */
  private inTurn(work: () => Promise<void>): Promise<void> {
    const { desk } = this;
    this.busy++;
    desk.gate.close();
    const run = async () => {
      try {
        showProblem(null);
        await work();
      } catch (error) {
        if (!(error instanceof ApiError)) reportError(error);
        else if (desk.review) showProblem(error, error.message);
        else showFinished(error, 0, this.made.length);
      }
      if (--this.busy) desk.gate.close();
      else if (desk.review) desk.gate.openOnceShown();
      desk.changed();
    };
    return (this.turn = this.turn.then(run));
  }
}

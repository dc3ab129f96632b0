import { api, ApiError } from "../api/client";
import type { Mark, Stretch, Task } from "../api/types";
import type { WorkClock } from "./clock";
import { fingerprint } from "./marks";
import type { Change, Sheet } from "./sheet";
import type { Shelf } from "./shelf";

const EDIT_DELAY_MS = 300;
const WATCH_DELAY_MS = 3000;
const RETRY_MS = 3000;

interface Receipt {
  version: number;
  /** For a draft: false once its place has gone to someone else. */
  has_place?: boolean;
  /** For a ballot. */
  counted?: boolean;
}

/** What a draft needs from the page around it. */
export interface DraftHost {
  labeller_id: number;
  clock: WorkClock;
  /** Null until the video has loaded. */
  playhead_ms(): number | null;
  /** The draft's `saved`, `failure` or `shelved` may have changed. */
  showState(draft: Draft): void;
  /** Both this tab and another have changed the marks: true to keep this tab's. */
  keepOurs(ours: readonly Mark[], theirs: readonly Mark[]): Promise<boolean>;
  tookTheirs(): void;
}

const stretches = (task: Task): Stretch[] =>
  task.watched.map(([start_ms, end_ms]) => ({ start_ms, end_ms }));

/**
 * Keeps one video's sheet safe: in the browser at once, and on the server soon after.
 *
 * Calls go one at a time, each naming the version it builds on. When the server has moved on,
 * fingerprints tell an answer that got lost from another tab's edits, which are never overwritten
 * unasked.
 */
export class Draft {
  /** Why the last save failed, until one succeeds. */
  failure: ApiError | null = null;
  /** Whether the browser holds whatever the server lacks. */
  shelved = true;
  /** Whether a ballot would still count. */
  hasPlace = true;
  /** Where the labeller left off. */
  readonly resume_ms: number;

  private version: number;
  private known: number[];
  private stored: { marks: readonly Mark[]; watched: readonly Stretch[] } | null;
  private queue: Promise<unknown> = Promise.resolve();
  private timer: { id: ReturnType<typeof setTimeout>; delay_ms: number } | null = null;
  private closed: boolean;

  constructor(
    private readonly task: Task,
    private readonly sheet: Sheet,
    private readonly shelf: Shelf,
    private readonly host: DraftHost,
  ) {
    const copy = task.locked ? null : shelf.take();
    const watched = stretches(task);
    this.closed = task.locked;
    this.version = task.version;
    this.known = copy?.known ?? [fingerprint(task.marks)];
    this.stored = copy ? null : { marks: task.marks, watched };
    sheet.reset(copy?.marks ?? task.marks, copy?.watched ?? watched);
    sheet.freeze(task.locked);
    const reached = watched.findLast(({ end_ms }) => end_ms < task.video.duration_ms);
    this.resume_ms = copy?.playhead_ms ?? (reached && !task.submitted ? reached.end_ms : 0);
    if (copy) {
      sheet.setOpen(copy.open);
      void this.inTurn(() => this.reconcile(task));
      void this.save();
    }
  }

  /** Whether the server has everything. */
  get saved(): boolean {
    const { marks, watched } = this.sheet;
    return this.closed || (this.stored?.marks === marks && this.stored.watched === watched);
  }

  /** Whether the server has the marks; it may lack the last few seconds watched. */
  get marksSaved(): boolean {
    return this.closed || this.stored?.marks === this.sheet.marks;
  }

  /** To be told of each change to the sheet. */
  notice(change: Change): void {
    if (this.closed || change === "drawn") return;
    if (change === "edited") this.shelve();
    this.saveIn(change === "edited" ? EDIT_DELAY_MS : WATCH_DELAY_MS);
  }

  /** Saves now if there is anything to save. A failure is shown and, if it may pass, retried. */
  async save(): Promise<void> {
    if (this.timer) clearTimeout(this.timer.id);
    this.timer = null;
    this.shelve();
    await this.inTurn(async () => {
      try {
        while (!this.saved && !(await this.send("PUT", "draft")));
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.failure = error;
        if (error.passing) this.saveIn(RETRY_MS);
      }
    });
    this.shelve();
  }

  /** Hands in the ballot. Null if another tab's marks were taken instead, to be looked at first. */
  submit(): Promise<Receipt | null> {
    return this.inTurn(async () => {
      const { marks } = this.sheet;
      while (marks === this.sheet.marks) {
        const receipt = await this.send("POST", "ballot");
        if (receipt) {
          this.close();
          return receipt;
        }
      }
      return null;
    });
  }

  /** Gives the video up. In turn, as a save that came after it would take the video back. */
  skip(why: object): Promise<void> {
    return this.inTurn(async () => {
      await api("POST", `videos/${this.task.video.id}/skip/`, why);
      this.close();
    });
  }

  private close(): void {
    this.closed = true;
    this.failure = null;
    this.shelf.put(null);
    this.host.showState(this);
  }

  private saveIn(delay_ms: number): void {
    if (this.timer && this.timer.delay_ms <= delay_ms) return;
    if (this.timer) clearTimeout(this.timer.id);
    this.timer = { id: setTimeout(() => void this.save(), delay_ms), delay_ms };
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** Null if the server had moved on, and this has caught up with it. */
  private async send(method: "PUT" | "POST", what: "draft" | "ballot"): Promise<Receipt | null> {
    const { marks, watched } = this.sheet;
    const path = `videos/${this.task.video.id}`;
    const worked_ms = this.host.clock.owed_ms;
    const sent = fingerprint(marks);
    if (!this.known.includes(sent)) this.known.push(sent);
    this.shelve();
    try {
      const receipt = await api<Receipt>(method, `${path}/${what}/`, {
        marks,
        watched: watched.map(({ start_ms, end_ms }) => [start_ms, end_ms]),
        version: this.version,
        worked_ms,
        labeller_id: this.host.labeller_id,
      });
      this.version = receipt.version;
      this.hasPlace = receipt.has_place ?? true;
      this.known = [sent];
      this.stored = { marks, watched };
      this.failure = null;
      this.host.clock.reported(worked_ms);
      return receipt;
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 409) throw error;
      const theirs = await api<Task>("GET", `${path}/task/`);
      if (theirs.version === this.version) throw error;
      await this.reconcile(theirs);
      return null;
    }
  }

  private async reconcile(theirs: Task): Promise<void> {
    const { sheet, host } = this;
    const [mine, other] = [fingerprint(sheet.marks), fingerprint(theirs.marks)];
    if (other !== mine && !this.known.includes(other)) {
      const untouched = this.known.every((known) => known === mine);
      if (untouched || !(await host.keepOurs(sheet.marks, theirs.marks))) {
        sheet.adopt(theirs.marks);
        host.tookTheirs();
      }
    }
    this.version = theirs.version;
    this.known = [other];
    this.stored = null;
    sheet.watch(stretches(theirs));
  }

  private shelve(): void {
    if (this.closed) return;
    const { marks, watched, open } = this.sheet;
    const playhead_ms = this.host.playhead_ms() ?? this.resume_ms;
    const copy = { marks, watched, open, known: this.known, playhead_ms };
    this.shelved = this.shelf.put(this.saved && !open ? null : copy);
    this.host.showState(this);
  }
}

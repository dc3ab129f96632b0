import { api, ApiError } from "../api/client";
import type { Project, Task } from "../api/types";
import { byId } from "../dom/elements";
import { openForm } from "../panels/forms";
import { showChanges } from "../panels/guidelines";
import { say, showProblem } from "../panels/messages";
import type { Player } from "../player/player";
import { timeText } from "../time/text";
import { WorkClock } from "./clock";
import { Draft } from "./draft";
import { isShortClip, type Marking } from "./marking";
import { askWhichToKeep, lastCheck } from "./questions";
import type { Sheet } from "./sheet";
import { Shelf } from "./shelf";
import * as status from "./status";

// The server takes back an untouched video after a quarter of an hour.
const PRELOAD_KEEPS_MS = 10 * 60_000;

/** The round of a labeller's day: open a video, keep its draft, hand it in, open the next. */
export class Flow {
  private current: { task: Task; draft: Draft } | null = null;
  private upcoming: { task: Promise<Task | null>; asked_ms: number } | null = null;
  private submitFailure: ApiError | null = null;
  private failing = false;
  private busy = false;
  private readonly clock = new WorkClock();

  constructor(
    private readonly project: Project,
    private readonly user_id: number,
    private readonly sheet: Sheet,
    private readonly player: Player,
    private readonly marking: Marking,
  ) {
    player.on("shown", (stretch) => sheet.watch([stretch]));
    sheet.onChange((change) => this.current?.draft.notice(change));
    player.on("shown", this.clock.tick);
    for (const name of ["keydown", "pointermove"]) addEventListener(name, this.clock.tick, true);
    const save = () => void this.current?.draft.save();
    for (const name of ["online", "focus", "pagehide"]) addEventListener(name, save);
    document.addEventListener("visibilitychange", save);
    addEventListener("beforeunload", (event) => {
      const draft = this.current?.draft;
      if (draft && !draft.marksSaved && !draft.shelved) event.preventDefault();
    });
    byId("look-again").onclick = () => void this.exclusively(() => this.moveOn());
  }

  async open(task: Task, play = false): Promise<void> {
    const { sheet, player, project } = this;
    const loading = player.load(task.video);
    const draft = new Draft(task, sheet, new Shelf(this.user_id, task.video.id), {
      labeller_id: this.user_id,
      clock: this.clock,
      playhead_ms: () => (player.ready ? player.time_ms : null),
      showState: () => this.showState(),
      keepOurs: (ours, theirs) => {
        player.pause();
        return askWhichToKeep(ours, theirs);
      },
      tookTheirs: () =>
        say("These are the marks saved by another tab. Undo brings back this tab’s."),
    });
    this.current = { task, draft };
    this.submitFailure = null;
    status.showTask(task, project.name);
    this.showState();

    if (task.guideline_changes.length) {
      await showChanges(task.guideline_changes, project);
      const { version } = project.guideline;
      // If this fails, the changes are simply shown again.
      await api("POST", `projects/${project.id}/guideline/read/`, { version }).catch(() => null);
    }
    if ((await loading) && !player.direction && !player.time_ms) {
      if (draft.resume_ms) player.seek(draft.resume_ms);
      else if (play) player.play();
    }
    // Revising is a detour, which should not take a video from others.
    if (task === this.current.task && !task.submitted && !task.locked) this.preload(task);
  }

  submit(): void {
    void this.exclusively(async () => {
      const { sheet, player, marking, current } = this;
      if (!current || !marking.editable) return;
      marking.close();
      player.pause();
      const verdict = await lastCheck(sheet, current.task.video.duration_ms, this.project);
      if (typeof verdict === "object") player.seek(verdict.start_ms);
      if (verdict === "fill") marking.fillBackground();
      if (verdict === "fill" || verdict === "submit") await this.handIn(current);
    });
  }

  skip(): void {
    const { current } = this;
    if (!current || this.busy || current.task.submitted || current.task.locked) return;
    this.player.pause();
    openForm("skip", async (why) => {
      await current.draft.skip(why);
      void this.exclusively(() => this.moveOn());
    });
  }

  note(): void {
    if (!this.current || this.busy) return;
    const { id, duration_ms } = this.current.task.video;
    this.player.pause();
    const at_ms = Math.min(this.player.time_ms, this.player.frames.step(duration_ms, -1));
    byId("note-time").textContent = timeText(at_ms);
    openForm("note", async (fields) => {
      await api("POST", `videos/${id}/notes/`, { ...fields, at_ms });
      say("Your note has gone to the lead.");
    });
  }

  private async handIn({ task, draft }: { task: Task; draft: Draft }): Promise<void> {
    this.sheet.freeze(true);
    this.submitFailure = null;
    const receipt = await draft.submit().catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      this.submitFailure = error;
      return null;
    });
    this.showState();
    if (!receipt) {
      this.sheet.freeze(false);
      void draft.save();
      return;
    }
    status.showPrevious(task);
    if (!receipt.counted) {
      say(
        `Your ballot on ${status.videoName(task)} is kept, but not counted: its place had been given away.`,
      );
    }
    await this.moveOn(1);
  }

  private preload(after: Task): void {
    const task = api<Task | null>("POST", `projects/${this.project.id}/next/`, {
      after: after.video.id,
    }).catch(() => null); // moveOn asks again, and reports it.
    this.upcoming = { task, asked_ms: Date.now() };
    void task.then((next) => {
      if (!next || after !== this.current?.task) return;
      this.player.preload(next.video);
      status.showProgress(next.progress);
    });
  }

  private async moveOn(newlyDone = 0): Promise<void> {
    const { upcoming, player, project } = this;
    this.upcoming = null;
    this.sheet.freeze(true);
    const fresh = upcoming && Date.now() - upcoming.asked_ms < PRELOAD_KEEPS_MS;
    let next = fresh ? await upcoming.task : null;
    let failure = null;
    if (next) {
      // It was counted before the last video was finished with.
      const { done, left } = next.progress;
      next.progress = { done: done + newlyDone, left: left - 1 };
    }
    try {
      next ??= await api<Task | null>("POST", `projects/${project.id}/next/`, {});
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      failure = error;
    }
    if (!next) {
      player.unload();
      status.showFinished(failure);
    } else if (next.guideline_changes.length) {
      // This page holds the old guidelines, and perhaps the old classes.
      location.replace(status.labelUrl(next.video.id));
    } else {
      history.replaceState(null, "", status.labelUrl(next.video.id));
      void this.open(next, isShortClip(next.video.duration_ms, project));
    }
  }

  /** So that a second Enter, pressed before the first is through, does nothing. */
  private async exclusively(work: () => Promise<void>): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    try {
      await work();
    } finally {
      this.busy = false;
    }
  }

  private showState(): void {
    if (!this.current) return;
    const { draft } = this.current;
    const { submitFailure } = this;
    status.showSaving(draft);
    // Whatever stopped the saving may have stopped the video too.
    if (this.failing && !draft.failure) this.player.retry();
    this.failing = draft.failure !== null;
    if (submitFailure) {
      const advice = submitFailure.passing ? "Your marks are kept: submit again later." : "";
      showProblem(submitFailure, `Not submitted. ${submitFailure.message} ${advice}`);
    } else {
      const { failure, shelved } = draft;
      showProblem(
        failure,
        failure ? `${failure.message} ${status.saveAdvice(failure, shelved)}` : "",
      );
    }
  }
}

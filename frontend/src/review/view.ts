import { byId, element, find, oncePerFrame, setText } from "../dom/elements";
import { clamp, stretchAt } from "../time/search";
import type { Lane } from "../timeline/lanes";
import type { Timeline } from "../timeline/timeline";
import type { Desk } from "./desk";
import { history, type Undo } from "./history";
import { reviewLanes, type Scene, selectionLane } from "./lanes";
import type { Names } from "./names";
import { type NoteActions, noteEntry } from "./notes";
import type { Queue } from "./queue";
import type { Scores } from "./scores";
import type { Selecting } from "./selecting";
import { longest, overlap, pieces, sameStretch, type Selection, standing } from "./selection";
import type { Choice, Part, Review } from "./types";
import { plural, stretchText, totalText, type Words } from "./words";

interface Parts {
  desk: Desk;
  timeline: Timeline;
  selecting: Selecting;
  words: Words;
  names: Names;
  scores: Scores;
  queue: Queue | null;
  notes: NoteActions;
  canUndo: () => boolean;
  /** Absent for someone who may only look. */
  undo?: Undo;
}

const STAGES: Partial<Record<Review["video"]["stage"], string>> = {
  voted: "",
  excluded: "Excluded",
  screening: "To be screened",
};

/** Draws the desk wherever it shows: header, lanes, picture and sidebar. */
export class View {
  private drawn: { scene: Scene; lanes: Lane[]; hidden: boolean } | null = null;
  private listed: unknown[] = [];

  constructor(private readonly parts: Parts) {
    parts.desk.onChange(() => this.draw());
    const drawMoment = oncePerFrame(() => this.drawMoment());
    parts.desk.onChange(drawMoment);
    parts.desk.player.on("change", drawMoment);
  }

  private draw(): void {
    const { desk, timeline, selecting, names, scores, canUndo, undo } = this.parts;
    const { review, selection } = desk;
    byId("workspace").hidden = !review;
    for (const button of document.querySelectorAll<HTMLButtonElement>('[data-command="undo"]')) {
      button.disabled = !canUndo();
    }
    if (!review) return;
    byId("finished").hidden = true;
    if (this.drawn?.scene.review !== review || this.drawn.hidden !== names.hidden) {
      this.drawn = this.drawReview(review);
    }
    const { scene } = this.drawn;
    const lanes = [...this.drawn.lanes, ...scores.lanes];
    const withPointer = (lane: Lane) => ({ ...lane, pointer: selecting.pointer(lane, lanes) });
    timeline.setLanes([...lanes, selectionLane(selection)].map(withPointer));
    timeline.highlight(selection);
    this.drawStanding(review);
    this.drawSelection(review, selection);
    // Rebuilding the list for nothing would take the focus from its buttons.
    if (this.listed[0] === scene && this.listed[1] === selection) return;
    this.listed = [scene, selection];
    const stretch = selection ?? { start_ms: 0, end_ms: Infinity };
    setText(byId("history-title"), selection ? "History of this stretch" : "History of this video");
    byId("history").replaceChildren(...history(scene, stretch, undo));
  }

  /** What changes only with the video's labels. */
  private drawReview(review: Review): NonNullable<View["drawn"]> {
    const { desk, words, names, notes } = this.parts;
    const { video, footage } = review;
    document.title = `${video.name} · ${desk.project.name} · clipjury`;
    byId("video-name").textContent = byId("video-name").title = video.name;
    byId("workspace").classList.toggle("no-footage", !footage);
    byId("practice").hidden = !video.practice;
    byId("is-gold").hidden = !review.reference;
    const holders = names.hidden ? "" : review.holders.join(", ");
    const owed = `${video.ballots_counted} of ${plural(video.ballots_wanted, "ballot")}`;
    const stage = STAGES[video.stage] ?? owed;
    byId("stage-tag").textContent = stage + (holders && `, with ${holders}`);
    byId("stage-tag").hidden = video.stage === "voted";
    find('[data-command="names"]', HTMLElement).ariaPressed = String(names.hidden);
    byId("notes-section").hidden = !review.notes.length;
    byId("notes").replaceChildren(...review.notes.map((note) => noteEntry(note, names, notes)));

    const height_px = footage ? 18 : clamp(Math.floor(220 / review.ballots.length), 18, 44);
    const scene = { review, words, ballots: names.ballots(review), height_px };
    return { scene, lanes: reviewLanes(scene), hidden: names.hidden };
  }

  private drawStanding({ disputes }: Review): void {
    const { queue } = this.parts;
    const passed = queue?.passed.length ? ` · ${queue.passed.length} passed over` : "";
    const here = disputes.length ? plural(disputes.length, "dispute") : "No disputes";
    setText(byId("left"), queue ? `${queue.left.toLocaleString("en")} left${passed}` : here);
    find('[data-command="pass"]', HTMLButtonElement).disabled = !queue && !disputes.length;
  }

  private drawSelection(review: Review, selection: Selection | null): void {
    const question = selection?.question ?? null;
    const open = question && review.questions.some((each) => sameStretch(each, question));
    const asked = open ? longest(question.asked) : undefined;
    const stale = asked !== undefined && question !== null && standing(question);
    setText(byId("selection-title"), this.title(review, selection, asked !== undefined));
    setText(byId("selection-time"), selection ? stretchText(selection) : "");

    const middle_ms = asked ? (asked.start_ms + asked.end_ms) / 2 : 0;
    const votes = review.ballots
      .filter(({ counts }) => counts)
      .map(({ marks }): Choice => stretchAt(marks, middle_ms)?.class_id ?? null);
    const choices = [...this.parts.desk.project.classes.map(({ id }) => id), null];
    const of = byId("classes").matches(".many") ? "/" : " of ";
    byId("classes")
      .querySelectorAll("button")
      .forEach((button, index) => {
        const choice = choices[index] ?? null;
        const count = asked ? votes.filter((vote) => vote === choice).length : 0;
        button.dataset.votes = count ? `${count}${of}${votes.length}` : "";
        button.classList.toggle("live", asked?.leading.includes(choice) ?? false);
        button.disabled = !selection || review.video.stage !== "voted";
      });

    byId("stale").hidden = !stale;
    if (stale) byId("stale-text").replaceChildren(...this.whyAsked(asked, question.confidence));
    const brief = selection ? pieces(selection).filter(({ only }) => only) : [];
    byId("brief").hidden = !brief.length || stale;
    byId("brief-length").replaceChildren(element("b", "", totalText(brief)));
  }

  private whyAsked({ leading }: Part, confidence?: number): (Node | string)[] {
    const chip = (index: number) => this.parts.words.chip(leading[index] ?? null);
    if (confidence === undefined)
      return ["Ruled ", chip(0), ", but the ballots have changed since."];
    const percent = Math.round(100 * confidence);
    return ["The table says ", chip(0), "; the model gives ", chip(1), ` ${percent}\u00a0%.`];
  }

  private title(review: Review, selection: Selection | null, disputed: boolean): string {
    if (!selection) return "Nothing selected";
    if (!disputed) return `Selected, ${totalText([selection])}`;
    if (selection.question?.stale_ruling) return "Ruled before";
    if (selection.question?.confidence) return `Suspect label, ${totalText([selection])}`;
    const item = review.disputes.find((each) => overlap(each, selection.question ?? selection));
    const parts = review.questions.filter((each) => item && overlap(each, item)).length;
    return `Dispute, ${totalText(pieces(selection))}${parts > 1 ? `, 1 of ${parts} parts` : ""}`;
  }

  /** Says on the picture whether this moment is being ruled on, or only leads up to it. */
  private drawMoment(): void {
    const { selection, player } = this.parts.desk;
    const frame = { start_ms: player.time_ms, end_ms: player.frames.step(player.time_ms, 1) };
    const inside = selection !== null && pieces(selection).some((piece) => overlap(piece, frame));
    const name = selection?.question ? "In question" : "Selected";
    setText(byId("badge"), !selection ? "" : inside ? name : "Context");
    byId("badge").classList.toggle("live", inside);
  }
}

/** The review as lanes. A new kind of lane is one more function in `SOURCES`. */

import type { Block, Lane } from "../timeline/lanes";
import type { Named } from "./names";
import { byStart, pieces, type Selection, standing } from "./selection";
import type { Decided, Review } from "./types";
import type { Words } from "./words";

export interface Scene {
  review: Review;
  ballots: Named[];
  words: Words;
  /** Lanes are taller where no picture needs the room. */
  height_px: number;
}

function blocks(marks: readonly Decided[], words: Words, opacity = 1): Block[] {
  return marks.map(({ start_ms, end_ms, class_id }) => ({
    start_ms,
    end_ms,
    colour: words.colour(class_id),
    label: words.name(class_id),
    opacity: class_id === null ? 0.35 : opacity,
  }));
}

function ballotLanes({ ballots, words, height_px }: Scene, counts: boolean): Lane[] {
  return ballots
    .filter(({ ballot }) => ballot.counts === counts)
    .map(({ ballot, name, flags }) => ({
      name,
      tag: flags.join(", "),
      blocks: blocks(ballot.marks, words, counts ? 1 : 0.4),
      placeholder: "nothing marked",
      height_px,
    }));
}

function referenceLane({ review: { reference }, words, height_px }: Scene): Lane[] {
  if (!reference) return [];
  const lane = { name: "Reference", placeholder: "nothing marked", height_px };
  return [{ ...lane, blocks: blocks(reference, words) }];
}

function voteLane({ review, words, height_px }: Scene): Lane[] {
  const { instances, slivers, questions, video } = review;
  const agreed = instances.map(({ start_ms, end_ms, class_id, support, ruled }) => ({
    start_ms,
    end_ms,
    colour: words.colour(class_id),
    label: words.name(class_id),
    note: ruled ? "ruled" : `${support} of ${video.ballots_counted}`,
  }));
  const disputed = questions
    .flatMap((question) => (standing(question) ? [] : [...question.asked, ...question.following]))
    .map(({ start_ms, end_ms, leading }) => ({
      start_ms,
      end_ms,
      colour: "--warn",
      hatched: true,
      label: leading.map((choice) => words.name(choice)).join(" or "),
    }));
  const thin = slivers.map((one) => ({
    ...one,
    colour: "--muted",
    hatched: true,
    label: "sliver",
  }));
  return [
    {
      name: "Vote",
      blocks: [...agreed, ...disputed, ...thin].sort(byStart),
      placeholder: video.stage === "voted" ? "nothing" : "no vote",
      height_px: height_px + 6,
    },
  ];
}

function rulingLane({ review: { ruled }, words, height_px }: Scene): Lane[] {
  return ruled.length ? [{ name: "Rulings", blocks: blocks(ruled, words), height_px }] : [];
}

const SOURCES: ((scene: Scene) => Lane[])[] = [
  (scene) => ballotLanes(scene, true),
  (scene) => ballotLanes(scene, false),
  referenceLane,
  voteLane,
  rulingLane,
];

/** Each source's lanes, with a gap between one source and the next. */
export function reviewLanes(scene: Scene): Lane[] {
  return SOURCES.flatMap((source) =>
    source(scene).map((lane, index) => (index ? lane : { ...lane, apart: true })),
  );
}

/** What a key would rule on: solid where any choice goes, faint where only a leading one does. */
export function selectionLane(selection: Selection | null): Lane {
  return {
    name: "Selected",
    height_px: 16,
    placeholder: "Drag across the lanes, or click a mark",
    blocks: (selection ? pieces(selection) : []).map(({ start_ms, end_ms, only }) => ({
      start_ms,
      end_ms,
      colour: "--accent",
      opacity: only ? 0.35 : 1,
    })),
  };
}

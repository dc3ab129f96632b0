import type { Footage, Mark, Stretch } from "../api/types";

/** A class's ID, or null for nothing. */
export type Choice = number | null;

export interface Decided extends Stretch {
  readonly class_id: Choice;
}

export interface Part extends Stretch {
  readonly leading: readonly Choice[];
}

/** What one key settles. Time between its parts is agreed, and is left alone. */
export interface Question extends Stretch {
  readonly asked: readonly Part[];
  /** Too short to judge. */
  readonly following: readonly Part[];
  readonly stale_ruling: boolean;
  /** Only for a suspect label, whose leading choices are the table's and then the model's. */
  readonly confidence?: number;
}

/** A row of the queue. */
export interface Item extends Stretch {
  readonly video_id: number;
}

export interface Suspect extends Item, Decided {
  readonly predicted_class_id: number;
  readonly confidence: number;
}

export interface Revision {
  number: number;
  marks: Mark[];
  imported: boolean;
  created_at: string;
}

export interface Ballot {
  labeller: string;
  labeller_id: number;
  marks: Mark[];
  counts: boolean;
  status: "counted" | "late" | "sent_back";
  set_aside: boolean;
  blind: boolean;
  revisions: Revision[];
}

export interface Instance extends Mark {
  support: number;
  ruled: boolean;
  from_sliver: boolean;
}

export interface Ruling extends Decided {
  id: number;
  decision: string;
  reason: string;
  imported: boolean;
  author: string | null;
  created_at: string;
  undone_by: string | null;
  undone_at: string | null;
}

export interface Note {
  id: number;
  author: string;
  at_ms: number;
  skip_reason: string;
  text: string;
  answer: string;
  answered_by: string | null;
}

export interface Review {
  video: {
    id: number;
    name: string;
    duration_ms: number | null;
    stage: "waiting" | "screening" | "open" | "voted" | "excluded";
    practice: boolean;
    ballots_counted: number;
    ballots_wanted: number;
  };
  footage: Footage | null;
  ballots: Ballot[];
  holders: string[];
  instances: Instance[];
  slivers: Stretch[];
  disputes: Item[];
  questions: Question[];
  ruled: Decided[];
  rulings: Ruling[];
  reference: Mark[] | null;
  notes: Note[];
  suspects: Suspect[];
}

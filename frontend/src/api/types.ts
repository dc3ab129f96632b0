/** What the server sends. Times are integer milliseconds; stretches are half-open. */

export interface Stretch {
  readonly start_ms: number;
  readonly end_ms: number;
}

export interface Mark extends Stretch {
  readonly class_id: number;
}

export interface LabelClass {
  id: number;
  name: string;
  title: string;
  colour: string;
}

export interface Example extends Mark {
  id: number;
  url: string;
}

export interface Project {
  id: number;
  name: string;
  sample_ms: number;
  background_class_id: number | null;
  /** In the order of their keys. */
  classes: LabelClass[];
  guideline: { version: number; text: string; classes: Record<number, string> };
  examples: Example[];
}

/** One JPEG sheet, in which tile i shows the picture at i × interval_ms. */
export interface Filmstrip {
  url: string;
  interval_ms: number;
  count: number;
  columns: number;
  tile_width: number;
  tile_height: number;
}

export interface Footage {
  id: number;
  duration_ms: number;
  frame_rate: number;
  url: string;
  frame_times_url: string;
  filmstrip: Filmstrip | null;
}

export interface GuidelineChange {
  class_id: number | null;
  before: string;
  after: string;
}

export interface Task {
  video: Footage;
  marks: Mark[];
  watched: [start_ms: number, end_ms: number][];
  version: number;
  submitted: boolean;
  locked: boolean;
  practice: boolean;
  message: string;
  guideline_changes: GuidelineChange[];
  progress: { done: number; left: number };
}

export interface Preferences {
  reaction_ms: number;
  blur: boolean;
  greyscale: boolean;
  sound: boolean;
}

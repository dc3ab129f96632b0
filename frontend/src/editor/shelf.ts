import type { Mark, Stretch } from "../api/types";
import type { OpenMark } from "./sheet";

/** Work that the server may not have yet. */
export interface Copy {
  marks: readonly Mark[];
  watched: readonly Stretch[];
  open: OpenMark | null;
  playhead_ms: number;
  /** Fingerprints: the server's marks when last heard from, then those sent with no answer. */
  known: number[];
}

/** The browser's own copy of a draft. Each tab has its own place, so none overwrites another's. */
export class Shelf {
  private readonly prefix: string;
  private readonly key: string;

  constructor(user_id: number, video_id: number) {
    this.prefix = `clipjury:draft:${user_id}:${video_id}:`;
    this.key = `${this.prefix}${Date.now()}:${Math.random()}`;
  }

  /** Removes and gives the newest copy left by any tab. */
  take(): Copy | null {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
      const newest = keys.sort().at(-1) ?? this.key;
      const text = localStorage.getItem(newest);
      localStorage.removeItem(newest);
      return text ? (JSON.parse(text) as Copy) : null;
    } catch {
      return null;
    }
  }

  /** Null clears it. False if the browser's storage is full or switched off. */
  put(copy: Copy | null): boolean {
    try {
      if (copy) localStorage.setItem(this.key, JSON.stringify(copy));
      else localStorage.removeItem(this.key);
      return true;
    } catch {
      return false;
    }
  }
}

import { firstIndex } from "./search";

/** A video's frame edges: the time at which each frame appears, and the video's end. */
export class Frames {
  constructor(
    private readonly times_ms: ArrayLike<number>,
    readonly duration_ms: number,
  ) {}

  /** From little-endian uint32 milliseconds. */
  static decode(bytes: ArrayBuffer, duration_ms: number): Frames {
    const view = new DataView(bytes);
    const times_ms = new Uint32Array(bytes.byteLength >> 2);
    for (let index = 0; index < times_ms.length; index++) {
      times_ms[index] = view.getUint32(index * 4, true);
    }
    return new Frames(times_ms, duration_ms);
  }

  /** The frame on screen at a time. The last frame stays there at the end. */
  indexAt(time_ms: number): number {
    return Math.max(0, firstIndex(this.times_ms, (frame_ms) => frame_ms > time_ms) - 1);
  }

  /** When a frame appears; for the index past the last frame, the end. */
  edge(index: number): number {
    return this.times_ms[Math.max(0, index)] ?? this.duration_ms;
  }

  /** The edge at or before a time. */
  floor(time_ms: number): number {
    return time_ms >= this.duration_ms ? this.duration_ms : this.edge(this.indexAt(time_ms));
  }

  nearest(time_ms: number): number {
    const index = this.indexAt(time_ms);
    const [before, after] = [this.edge(index), this.edge(index + 1)];
    return time_ms - before <= after - time_ms ? before : after;
  }

  /** The edge a number of frames away. The end counts as one past the last frame. */
  step(time_ms: number, count: number): number {
    return this.edge(this.indexAt(time_ms) + Number(time_ms >= this.duration_ms) + count);
  }

  /** Where to seek for the frame at a time: on its very edge, browsers often show the one before. */
  middleSeconds(time_ms: number): number {
    const index = this.indexAt(time_ms);
    return (this.edge(index) + this.edge(index + 1)) / 2000;
  }

  /** The edge for a frame's exact time, as the browser reports it. Edges are rounded up. */
  fromSeconds(seconds: number): number {
    return this.edge(this.indexAt(seconds * 1000 + 1.5));
  }
}

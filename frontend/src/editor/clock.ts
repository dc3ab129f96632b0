const IDLE_MS = 30_000;

/** Counts time spent working: a longer lull than half a minute is a break. */
export class WorkClock {
  private worked_ms = 0;
  private last_ms = performance.now();

  /** A sign of life: a key, the mouse, a frame played. */
  readonly tick = (): void => {
    const now_ms = performance.now();
    if (now_ms - this.last_ms < IDLE_MS) this.worked_ms += now_ms - this.last_ms;
    this.last_ms = now_ms;
  };

  /** The time that has not been reported yet. */
  get owed_ms(): number {
    return Math.floor(this.worked_ms);
  }

  reported(worked_ms: number): void {
    this.worked_ms -= worked_ms;
  }
}

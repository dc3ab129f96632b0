/** About the quickest that anyone can see a picture and answer it. */
const GLANCE_MS = 300;

/**
 * Keeps a key that was meant for one dispute from ruling on the next.
 *
 * It opens a glance after the picture is up, and each key that it refuses starts that glance
 * again, so no burst of keys gets through. The root carries `data-ready` while it is open.
 */
export class Gate {
  private opened_ms = Infinity;
  private waiting = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private shown = false;

  constructor(
    private readonly root: HTMLElement,
    private readonly pictureIsUp: () => boolean,
  ) {}

  close(): void {
    cancelAnimationFrame(this.waiting);
    clearTimeout(this.timer);
    this.shown = false;
    this.opened_ms = Infinity;
    delete this.root.dataset.ready;
  }

  openOnceShown(): void {
    this.close();
    const look = () => {
      this.shown = this.pictureIsUp();
      if (!this.shown) this.waiting = requestAnimationFrame(look);
      else this.timer = setTimeout(() => this.open(), GLANCE_MS);
    };
    this.waiting = requestAnimationFrame(look);
  }

  /** Goes by when the key was pressed: a busy page hears of it later. */
  admits(event: Event): boolean {
    if (event.timeStamp >= this.opened_ms) return true;
    if (this.shown) this.openOnceShown();
    return false;
  }

  private open(): void {
    this.opened_ms = performance.now();
    this.root.dataset.ready = "";
  }
}

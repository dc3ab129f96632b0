import type { Footage, Stretch } from "../api/types";
import { element } from "../dom/elements";
import { Frames } from "../time/frames";
import { clamp } from "../time/search";
import { Reel } from "./reel";

const SPEEDS = [0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4];
const FASTEST = 4;

/** What a timeline needs to know of a video. */
export type Extent = Pick<Footage, "duration_ms" | "frame_rate" | "filmstrip">;

interface Listeners {
  /** Another video is on the stage. Its frame edges follow, with a change. */
  load: ((footage: Extent) => void)[];
  /** The time, the direction, the speed or the loop changed. */
  change: (() => void)[];
  /** This stretch was played or stepped through; seeking shows none. */
  shown: ((stretch: Stretch) => void)[];
  /** Playback ran into the end of the video. */
  end: (() => void)[];
}

/**
 * A video player whose time is always a frame edge, and whose picture is that edge's frame.
 *
 * The stage carries `data-picture` (the video's id) once its first picture is up, and
 * `data-frame-ms` while it rests on the picture for that time.
 */
export class Player {
  time_ms = 0;
  direction: -1 | 0 | 1 = 0;
  /** The speed now: the chosen one, or more while shuttling. */
  rate = 1;
  frames = new Frames([0], 0);
  /** Whether `frames` are this video's. */
  ready = false;
  /** Where the present unbroken playback began. */
  played_from_ms = 0;
  looped: Stretch | null = null;

  private speed = 1;
  private sound = false;
  private reel: Reel | null = null;
  private standby: Reel | null = null;
  private seekWaiting = false;
  private rewinding = 0;
  private readonly listeners: Listeners = { load: [], change: [], shown: [], end: [] };
  private readonly failure: HTMLElement;

  constructor(private readonly stage: HTMLElement) {
    const retry = element("button", "", "Try again");
    retry.onclick = () => this.retry();
    const text = "The video could not be loaded. The connection may be down, or the file broken.";
    this.failure = element("div", "stage-failure", element("p", "", text), retry);
    this.failure.role = "alert";
    this.failure.hidden = true;
    stage.classList.add("stage");
    stage.append(this.failure);
    stage.addEventListener("click", (event) => {
      if (event.target instanceof HTMLVideoElement) this.toggle();
    });
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.pause();
    });
  }

  on<Name extends keyof Listeners>(name: Name, listener: Listeners[Name][number]): void {
    (this.listeners[name] as (typeof listener)[]).push(listener);
  }

  /** Fetches and decodes a video at the time to be sought first, so that `load` shows it at once. */
  preload(footage: Footage, at_ms = 0): void {
    if (footage.id === this.standby?.footage.id || footage.id === this.reel?.footage.id) return;
    this.standby?.discard();
    this.standby = new Reel(this.stage, footage);
    if (at_ms) this.standby.video.currentTime = at_ms / 1000;
  }

  /** Shows a video, paused at its start. False if that failed, or another took its place. */
  async load(footage: Footage): Promise<boolean> {
    this.unload();
    this.preload(footage);
    this.time_ms = 0;
    this.frames = new Frames([0], footage.duration_ms);
    const reel = this.standby ?? new Reel(this.stage, footage);
    this.standby = null;
    const attached = this.attach(reel);
    for (const listener of this.listeners.load) listener(footage);
    this.changed();
    return attached;
  }

  /** Time with no picture, for labels whose footage is absent. It can be moved through, not played. */
  loadBlank(duration_ms: number): void {
    this.unload();
    const step_ms = 100 * Math.ceil(duration_ms / 36_000_000);
    const edges = new Uint32Array(Math.ceil(duration_ms / step_ms)).map((_, at) => at * step_ms);
    this.time_ms = 0;
    this.frames = new Frames(edges, duration_ms);
    this.ready = this.failure.hidden = true;
    const extent = { duration_ms, frame_rate: 1000 / step_ms, filmstrip: null };
    for (const listener of this.listeners.load) listener(extent);
    this.changed();
  }

  unload(): void {
    this.pause();
    this.reel?.discard();
    this.reel = null;
    this.ready = this.seekWaiting = false;
    delete this.stage.dataset.picture;
    delete this.stage.dataset.frameMs;
  }

  /** If the video failed, loads it afresh at the same time. */
  retry(): void {
    if (!this.reel || this.failure.hidden) return;
    const { footage } = this.reel;
    this.unload();
    this.seekWaiting = true;
    void this.attach(new Reel(this.stage, footage));
  }

  /** Goes to the frame that holds the time, and leaves any loop. */
  seek(time_ms: number): void {
    this.looped = null;
    if (this.direction < 0 || time_ms >= this.frames.duration_ms) this.pause();
    this.moveTo(time_ms);
  }

  /** Pauses, and moves by a number of frames. */
  step(count: number): void {
    this.pause();
    const from_ms = this.time_ms;
    this.moveTo(this.frames.step(from_ms, count));
    this.shown(from_ms, this.time_ms);
  }

  play(): void {
    if (!this.reel || this.direction > 0) return;
    if (this.direction < 0) this.pause();
    if (this.time_ms >= this.frames.duration_ms) this.moveTo(0);
    this.direction = 1;
    this.played_from_ms = this.time_ms;
    delete this.stage.dataset.frameMs;
    const { video } = this.reel;
    // Else it would play on from an earlier seek, and stop if that one was to the end.
    if (this.seekWaiting && this.ready) this.seekNow(video);
    video.play().catch(() => {
      if (video === this.reel?.video && video.paused) this.pause();
    });
    this.changed();
  }

  pause(): void {
    if (!this.direction) return;
    this.halt();
    // The decoder may have run on by a frame: bring the picture back to the time.
    this.moveTo(this.time_ms);
  }

  toggle(): void {
    if (this.direction) this.pause();
    else this.play();
  }

  /** Plays a stretch over and over, until the next pause or seek. */
  loop(stretch: Stretch): void {
    this.seek(stretch.start_ms);
    this.looped = stretch;
    this.play();
    this.changed();
  }

  /** J and L: plays in a direction, and twice as fast each time it is asked again. */
  shuttle(direction: -1 | 1): void {
    if (this.direction === direction) this.setRate(Math.min(FASTEST, this.rate * 2));
    else if (direction > 0) this.play();
    else this.rewind();
  }

  /** Moves up or down the list of speeds. The choice outlasts pauses and videos. */
  changeSpeed(by: -1 | 1): void {
    const next =
      by > 0
        ? SPEEDS.find((speed) => speed > this.rate)
        : SPEEDS.findLast((speed) => speed < this.rate);
    this.speed = next ?? this.rate;
    this.setRate(this.speed);
  }

  setSound(sound: boolean): void {
    this.sound = sound;
    if (this.reel) this.reel.video.muted = !sound;
  }

  private async attach(reel: Reel): Promise<boolean> {
    const { video, footage } = reel;
    this.reel = reel;
    video.classList.remove("standby");
    video.muted = !this.sound;
    video.playbackRate = this.rate;
    this.failure.hidden = !video.error;

    const whileCurrent = (react: () => void) => () => {
      if (reel === this.reel) react();
    };
    const painted = whileCurrent(() => {
      this.stage.dataset.picture = String(footage.id);
      this.settle();
    });
    if (video.readyState >= video.HAVE_CURRENT_DATA) requestAnimationFrame(painted);
    else video.onloadeddata = () => requestAnimationFrame(painted);
    video.onseeked = whileCurrent(() => this.settle());
    video.onended = whileCurrent(() => this.ended(video));
    video.onerror = whileCurrent(() => this.fail());
    // Media keys act on the element directly.
    video.onplay = video.onpause = whileCurrent(() => {
      if (!video.paused) this.play();
      else if (this.direction > 0 && !video.ended) this.pause();
    });
    const follow: VideoFrameRequestCallback = (_, { mediaTime }) => {
      if (reel !== this.reel) return;
      video.requestVideoFrameCallback(follow);
      this.presented(video, mediaTime);
    };
    video.requestVideoFrameCallback(follow);

    const frames = await reel.frames;
    if (reel !== this.reel) return false;
    if (!frames) {
      this.fail();
      return false;
    }
    this.frames = frames;
    this.ready = true;
    this.settle();
    this.changed();
    return true;
  }

  private fail(): void {
    this.pause();
    this.failure.hidden = false;
  }

  private presented(video: HTMLVideoElement, seconds: number): void {
    if (this.direction <= 0 || !this.ready || this.seekWaiting || video.seeking) return;
    const time_ms = this.frames.fromSeconds(seconds);
    // A frame from before a seek can still be reported just after it.
    if (time_ms < this.time_ms || seconds > video.currentTime + 0.25 * this.rate) return;
    this.shown(this.time_ms, time_ms);
    this.time_ms = time_ms;
    if (this.looped && this.frames.step(time_ms, 1) >= this.looped.end_ms) {
      this.moveTo(this.looped.start_ms);
    } else this.changed();
  }

  private ended(video: HTMLVideoElement): void {
    if (this.direction <= 0 || !video.ended) return;
    const { looped } = this;
    this.shown(this.time_ms, this.frames.duration_ms);
    // A busy page can miss a loop's end. Its time must not stray, or the timeline would follow.
    this.time_ms = looped?.start_ms ?? this.frames.duration_ms;
    this.pause();
    if (looped) this.loop(looped);
    else for (const listener of this.listeners.end) listener();
  }

  /** Browsers cannot play backwards, so this seeks as often as the decoder allows. */
  private rewind(): void {
    this.pause();
    this.direction = -1;
    let position_ms = this.time_ms;
    let then = performance.now();
    const tick = () => {
      const now = performance.now();
      position_ms -= (now - then) * this.rate;
      then = now;
      if (this.frames.floor(position_ms) !== this.time_ms) this.moveTo(position_ms);
      if (position_ms <= 0) this.pause();
      else this.rewinding = requestAnimationFrame(tick);
    };
    this.rewinding = requestAnimationFrame(tick);
    this.changed();
  }

  private halt(): void {
    cancelAnimationFrame(this.rewinding);
    this.direction = 0;
    this.looped = null;
    this.reel?.video.pause();
    this.setRate(this.speed);
  }

  private moveTo(time_ms: number): void {
    this.time_ms = this.played_from_ms = this.frames.floor(
      clamp(time_ms, 0, this.frames.duration_ms),
    );
    this.seekWaiting = true;
    delete this.stage.dataset.frameMs;
    this.settle();
    this.changed();
  }

  /** One seek at a time: a new one would cancel the last, and a drag would show no picture. */
  private settle(): void {
    const video = this.reel?.video;
    if (!video || !this.ready || video.seeking || video.readyState < video.HAVE_METADATA) return;
    if (this.seekWaiting) this.seekNow(video);
    else if (!this.direction && this.stage.dataset.picture) {
      this.stage.dataset.frameMs = String(this.time_ms);
    }
  }

  private seekNow(video: HTMLVideoElement): void {
    this.seekWaiting = false;
    video.currentTime = this.frames.middleSeconds(this.time_ms);
  }

  private setRate(rate: number): void {
    this.rate = rate;
    if (this.reel) this.reel.video.playbackRate = rate;
    this.changed();
  }

  private shown(from_ms: number, to_ms: number): void {
    if (from_ms === to_ms || !this.ready) return;
    const stretch = { start_ms: Math.min(from_ms, to_ms), end_ms: Math.max(from_ms, to_ms) };
    for (const listener of this.listeners.shown) listener(stretch);
  }

  private changed(): void {
    for (const listener of this.listeners.change) listener();
  }
}

import type { Footage } from "../api/types";
import { element } from "../dom/elements";
import { Frames } from "../time/frames";
import { redrawAfterSeeks } from "./redraw";

/** One video on the stage, loading from the moment it is made. It is hidden until played. */
export class Reel {
  readonly video: HTMLVideoElement;
  /** Null if they could not be fetched. */
  readonly frames: Promise<Frames | null>;

  constructor(
    stage: HTMLElement,
    readonly footage: Footage,
  ) {
    // A page may carry the first video in its HTML, to have it loading before any script runs.
    const inPage = [...stage.querySelectorAll("video")].find(
      (video) => video.getAttribute("src") === footage.url,
    );
    this.video = inPage ?? element("video", "footage standby");
    Object.assign(this.video, { muted: true, playsInline: true, preload: "auto" });
    if (!inPage) {
      this.video.src = footage.url;
      stage.prepend(this.video);
    }
    redrawAfterSeeks(this.video);
    this.frames = fetch(footage.frame_times_url)
      .then(async (response) =>
        response.ok && !response.headers.get("Content-Type")?.startsWith("text/html") // a login page
          ? Frames.decode(await response.arrayBuffer(), footage.duration_ms)
          : null,
      )
      .catch(() => null);
  }

  discard(): void {
    // Removing the element alone would leave its download and its decoder running.
    this.video.removeAttribute("src");
    this.video.load();
    this.video.remove();
  }
}

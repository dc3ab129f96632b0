// Plays the stretch that two videos share, in both at once.
import { find } from "../dom/elements";

function play(video: HTMLVideoElement, lengthMs: number): void {
  const startS = Number(video.dataset.startMs) / 1000;
  video.ontimeupdate = () => {
    if (video.currentTime < startS + lengthMs / 1000) return;
    video.ontimeupdate = null;
    video.pause();
  };
  video.currentTime = startS;
  // A player that is paused before it starts, or cannot load, shows that itself.
  video.play().catch(() => undefined);
}

for (const match of document.querySelectorAll<HTMLElement>(".match")) {
  find("[data-play]", HTMLButtonElement, match).addEventListener("click", () => {
    for (const video of document.querySelectorAll("video")) {
      if (match.contains(video)) play(video, Number(match.dataset.lengthMs));
      else video.pause();
    }
  });
}

// Samples play while pointed at, and stay playing after a click, Enter or Space.
// Without this script they have the browser's own controls, which cover much of so small a picture.

const pinned = new WeakSet<HTMLVideoElement>();

function samples(): HTMLVideoElement[] {
  return [...document.querySelectorAll<HTMLVideoElement>("video.sample")];
}

function show(video: HTMLVideoElement, playing: boolean): void {
  // Leaving before the first frame has come rejects the promise, and that is no fault.
  if (playing) video.play().catch(() => undefined);
  else video.pause();
}

function pin(video: HTMLVideoElement, playing: boolean): void {
  if (playing) pinned.add(video);
  else pinned.delete(video);
  show(video, playing);
}

function adopt(): void {
  for (const video of samples().filter((each) => each.controls)) {
    video.controls = false;
    video.tabIndex = 0;
    video.addEventListener("mouseenter", () => {
      show(video, true);
    });
    video.addEventListener("mouseleave", () => {
      show(video, pinned.has(video));
    });
    video.addEventListener("click", () => {
      pin(video, !pinned.has(video));
    });
    video.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      pin(video, video.paused);
    });
  }
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement && target.matches("[data-play-all]"))) return;
  const playing = target.toggleAttribute("data-playing");
  target.textContent = playing ? "Pause all" : "Play all";
  for (const video of samples()) pin(video, playing);
});
document.addEventListener("htmx:afterSettle", adopt);
adopt();

const REDRAWS = 30;

/**
 * Keeps a paused video's picture at its last seek.
 *
 * Chromium drops a picture that is decoded while the one before is still being drawn, and stays on
 * the wrong frame. Asking for a frame callback makes it draw afresh, if it is free by then.
 */
export function redrawAfterSeeks(video: HTMLVideoElement): void {
  let waiting = 0;
  const redraw = (times: number) => {
    video.cancelVideoFrameCallback(video.requestVideoFrameCallback(() => undefined));
    cancelAnimationFrame(waiting);
    if (times) waiting = requestAnimationFrame(() => redraw(times - 1));
  };
  video.addEventListener("seeked", () => redraw(REDRAWS));
}

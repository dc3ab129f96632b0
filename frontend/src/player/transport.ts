import { find, oncePerFrame, setText } from "../dom/elements";
import type { Binding } from "../keys/table";
import { timeText } from "../time/text";
import type { Timeline } from "../timeline/timeline";
import type { Player } from "./player";

/** Keeps the bar under the picture (`editor/transport.html`) in step with the player. */
export function showTransport(player: Player): void {
  const bar = find(".transport", HTMLElement);
  const part = (name: string) => find(`.transport-${name}`, HTMLElement, bar);
  const [play, now, length, speed] = [part("play"), part("now"), part("length"), part("speed")];
  player.on(
    "change",
    oncePerFrame(() => {
      play.ariaLabel = player.direction ? "Pause" : "Play";
      bar.classList.toggle("playing", player.direction !== 0);
      bar.classList.toggle("looping", player.looped !== null);
      setText(now, timeText(player.time_ms));
      setText(length, timeText(player.frames.duration_ms));
      setText(speed, `${player.direction < 0 ? "−" : ""}${player.rate}×`);
    }),
  );
}

/** The keys for playing and zooming, the same on every page that has a player. */
export function transportKeys(player: Player, timeline: Timeline): Binding[] {
  const jump = (by_ms: number) => {
    // Where a frame lasts longer than the jump, move by that frame.
    const near_ms = player.frames.nearest(player.time_ms + by_ms);
    const stuck = near_ms === player.time_ms;
    player.seek(stuck ? player.frames.step(near_ms, Math.sign(by_ms)) : near_ms);
  };
  // prettier-ignore
  return [
    { group: "Play", id: "play", keys: ["Space"], does: "Play or pause", run: () => player.toggle() },
    { group: "Play", keys: ["J"], does: "Play backwards; again for faster", run: () => player.shuttle(-1) },
    { group: "Play", keys: ["K"], does: "Pause", run: () => player.pause() },
    { group: "Play", keys: ["L"], does: "Play forwards; again for faster", run: () => player.shuttle(1) },
    { group: "Play", id: "faster", keys: ["Shift+ArrowUp"], does: "Faster, up to 4×", run: () => player.changeSpeed(1) },
    { group: "Play", id: "slower", keys: ["Shift+ArrowDown"], does: "Slower, down to 0.25×", run: () => player.changeSpeed(-1) },
    { group: "Move", id: "back", keys: ["ArrowLeft"], does: "One frame back", repeats: true, run: () => player.step(-1) },
    { group: "Move", id: "forward", keys: ["ArrowRight"], does: "One frame on", repeats: true, run: () => player.step(1) },
    { group: "Move", keys: ["Shift+ArrowLeft"], does: "One second back", repeats: true, run: () => jump(-1000) },
    { group: "Move", keys: ["Shift+ArrowRight"], does: "One second on", repeats: true, run: () => jump(1000) },
    { group: "Move", keys: ["PageUp"], does: "One minute back", repeats: true, run: () => jump(-60_000) },
    { group: "Move", keys: ["PageDown"], does: "One minute on", repeats: true, run: () => jump(60_000) },
    { group: "Move", keys: ["Home"], does: "To the start", run: () => player.seek(0) },
    { group: "Move", keys: ["End"], does: "To the end", run: () => player.seek(Infinity) },
    { group: "View", id: "zoom-in", keys: ["Z", "+", "="], does: "Zoom in", repeats: true, run: () => timeline.zoom(2) },
    { group: "View", id: "zoom-out", keys: ["Shift+Z", "-"], does: "Zoom out", repeats: true, run: () => timeline.zoom(0.5) },
    { group: "View", id: "fit", keys: ["F"], does: "Show the whole video, or go back", run: () => timeline.fit() },
  ];
}

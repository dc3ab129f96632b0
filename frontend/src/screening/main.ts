import type { Footage } from "../api/types";
import { embeddedJson, find, setText } from "../dom/elements";
import { type Binding, bindKeys } from "../keys/table";
import { redrawAfterSeeks } from "../player/redraw";
import { parseTime, timeText } from "../time/text";
import { Tiles } from "./tiles";

/** The page shows its own keys, so these need no words for a help. */
const key = (keys: string[], run: () => void, repeats = false): Binding => ({
  keys,
  run,
  repeats,
  group: "",
  does: "",
});
const press = (id: string) => () => document.getElementById(id)?.click();

function keysFor(footage: Footage): Binding[] {
  const video = find("video", HTMLVideoElement);
  const [start, end] = [find("#start", HTMLInputElement), find("#end", HTMLInputElement)];
  const step_ms = footage.filmstrip?.interval_ms ?? 1000;
  const lastTile = Math.ceil(footage.duration_ms / step_ms) - 1;
  const tile = () => Math.min(lastTile, Math.floor((video.currentTime * 1000) / step_ms));

  const show = () => {
    const start_ms = parseTime(start.value) ?? 0;
    const end_ms = parseTime(end.value) ?? footage.duration_ms;
    tiles.show(tile(), start_ms / step_ms, end_ms / step_ms);
    setText(find("#now", HTMLElement), timeText(video.currentTime * 1000, 1));
    setText(find("#keep span", HTMLElement), start.value || end.value ? "Keep this part" : "Keep");
  };
  const goTo = (index: number) => {
    // A little in, so that rounding cannot name the tile before.
    video.currentTime = (Math.max(0, Math.min(lastTile, index)) * step_ms + 1) / 1000;
    show();
  };
  const set = (field: HTMLInputElement, time_ms: number | null) => {
    field.value = time_ms === null ? "" : timeText(Math.min(time_ms, footage.duration_ms));
    show();
  };
  const toggle = () => {
    if (video.paused) video.play().catch(() => null);
    else video.pause();
  };
  const move = (name: string, by: () => number) =>
    key(
      [name],
      () => {
        goTo(tile() + by());
      },
      true,
    );

  const tiles = new Tiles(find("#tiles", HTMLElement), footage.filmstrip, goTo);
  redrawAfterSeeks(video);
  video.addEventListener("timeupdate", show);
  video.addEventListener("click", toggle);
  document.addEventListener("input", show);
  show();
  return [
    key(["K", "Enter"], press("keep")),
    key(["X"], press("reject")),
    key(["N"], press("later")),
    key(["Space"], toggle),
    move("ArrowLeft", () => -1),
    move("ArrowRight", () => 1),
    move("ArrowUp", () => -tiles.perRow),
    move("ArrowDown", () => tiles.perRow),
    key(["I"], () => {
      set(start, tile() * step_ms);
    }),
    key(["O"], () => {
      set(end, (tile() + 1) * step_ms);
    }),
    key(["Escape"], () => {
      set(start, null);
      set(end, null);
    }),
  ];
}

const footage = embeddedJson("footage") as Footage | null;
bindKeys([key(["U"], press("undo")), ...(footage ? keysFor(footage) : [])]);

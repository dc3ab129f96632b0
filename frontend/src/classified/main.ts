// Ties a classified video to its timeline and its rows.
import { find } from "../dom/elements";
import { redrawAfterSeeks } from "../player/redraw";

const video = find("[data-classified] video", HTMLVideoElement);
const slider = find("[data-classified] [type=range]", HTMLInputElement);

function seek(timeMs: number): void {
  video.currentTime = timeMs / 1000;
}

redrawAfterSeeks(video);
video.addEventListener("timeupdate", () => {
  slider.valueAsNumber = video.currentTime * 1000;
});
slider.addEventListener("input", () => {
  seek(slider.valueAsNumber);
});
for (const lane of document.querySelectorAll<SVGElement>(".lanes > svg")) {
  lane.addEventListener("click", (event) => {
    const { left, width } = lane.getBoundingClientRect();
    seek(((event.clientX - left) / width) * Number(slider.max));
  });
}
for (const button of document.querySelectorAll<HTMLElement>("[data-start-ms]")) {
  button.addEventListener("click", () => {
    seek(Number(button.dataset.startMs));
    video.scrollIntoView({ block: "nearest" });
    void video.play();
  });
}

import type { Footage } from "../api/types";
import { element } from "../dom/elements";
import { timeText } from "../time/text";

/** A whole filmstrip at once, as a contact sheet. */
export class Tiles {
  private readonly tiles: HTMLElement[] = [];
  private current = 0;

  constructor(
    private readonly root: HTMLElement,
    strip: Footage["filmstrip"],
    onChosen: (index: number) => void,
  ) {
    if (!strip) return;
    const { columns, count } = strip;
    const rows = Math.ceil(count / columns);
    const percent = (place: number, places: number) => (100 * place) / Math.max(1, places - 1);
    for (let index = 0; index < count; index++) {
      const picture = element("div", "footage");
      const x = percent(index % columns, columns);
      const y = percent(Math.floor(index / columns), rows);
      picture.style.aspectRatio = `${strip.tile_width} / ${strip.tile_height}`;
      picture.style.background = `url("${strip.url}") ${x}% ${y}% / ${columns}00% ${rows}00%`;
      const tile = element("div", "", picture);
      tile.title = timeText(index * strip.interval_ms, 1);
      tile.addEventListener("click", () => {
        onChosen(index);
      });
      this.tiles.push(tile);
    }
    root.append(...this.tiles);
  }

  get perRow(): number {
    return getComputedStyle(this.root).gridTemplateColumns.split(" ").length;
  }

  /** Marks the current tile, and dims those outside [from, to), which are counted in tiles. */
  show(current: number, from: number, to: number): void {
    this.tiles.forEach((tile, index) => {
      tile.ariaCurrent = String(index === current);
      tile.classList.toggle("outside", index + 1 <= from || index >= to);
    });
    if (current !== this.current) this.tiles[current]?.scrollIntoView({ block: "nearest" });
    this.current = current;
  }
}

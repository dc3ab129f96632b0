import type { LabelClass, Mark } from "../api/types";
import { byId, element, find, setText } from "../dom/elements";
import { say } from "../panels/messages";
import type { Player } from "../player/player";
import { lengthText, parseTime, timeText } from "../time/text";
import { without } from "./marks";
import type { Sheet } from "./sheet";

const ROW_PX = 32;
const SPARE_ROWS = 4;

/** One line of the list. It shows whichever mark has its place. */
class Row {
  readonly root: HTMLElement;
  private readonly select: HTMLSelectElement;
  private readonly inputs: Record<"start_ms" | "end_ms", HTMLInputElement>;
  private readonly length: HTMLElement;
  private readonly remove: HTMLButtonElement;

  constructor(
    private mark: Mark,
    index: number,
    private readonly classes: readonly LabelClass[],
    private readonly sheet: Sheet,
    private readonly player: Player,
  ) {
    const template = find("#mark-row", HTMLTemplateElement);
    this.root = find("li", HTMLElement, document.importNode(template.content, true));
    this.select = find("select", HTMLSelectElement, this.root);
    this.length = find(".length", HTMLElement, this.root);
    this.remove = find("button", HTMLButtonElement, this.root);
    this.inputs = {
      start_ms: find(".start", HTMLInputElement, this.root),
      end_ms: find(".end", HTMLInputElement, this.root),
    };
    this.root.style.top = `${index * ROW_PX}px`;
    for (const control of this.root.querySelectorAll("[aria-label]")) {
      control.ariaLabel = `${control.ariaLabel ?? ""} ${index + 1}`;
    }
    this.select.append(...classes.map(({ id, name }) => new Option(name, String(id))));
    this.listen();
  }

  show(mark: Mark, selected: boolean, short: boolean): void {
    for (const edge of ["start_ms", "end_ms"] as const) {
      const input = this.inputs[edge];
      const typing = input === document.activeElement && mark[edge] === this.mark[edge];
      if (!typing) input.value = timeText(mark[edge]);
      input.readOnly = this.sheet.frozen;
    }
    this.mark = mark;
    this.select.value = String(mark.class_id);
    this.select.disabled = this.remove.disabled = this.sheet.frozen;
    const colour = this.classes.find(({ id }) => id === mark.class_id)?.colour;
    this.root.style.setProperty("--class", colour ?? null);
    this.root.classList.toggle("selected", selected);
    this.root.classList.toggle("short", short);
    setText(this.length, short ? "too short" : lengthText(mark.end_ms - mark.start_ms));
  }

  private listen(): void {
    const { sheet, player, select } = this;
    const goTo = (time_ms: number) => {
      sheet.select(this.mark);
      player.seek(time_ms);
    };
    this.root.onclick = ({ target }) => {
      if (target instanceof Element && target.matches("li, span")) goTo(this.mark.start_ms);
    };
    this.remove.onclick = () => sheet.edit(without(sheet.marks, this.mark));
    // Chosen by mouse, it gives the focus back, so that the editor's keys work again.
    let byMouse = false;
    select.onpointerdown = () => (byMouse = true);
    select.onblur = () => (byMouse = false);
    select.onchange = () => {
      sheet.put({ ...this.mark, class_id: Number(select.value) }, this.mark);
      if (byMouse) select.blur();
    };
    for (const edge of ["start_ms", "end_ms"] as const) {
      const input = this.inputs[edge];
      input.onfocus = () => {
        input.select();
        goTo(this.mark[edge]);
      };
      input.onchange = () => this.typed(edge);
      input.onkeydown = (event) => {
        if (event.key === "Escape") input.value = timeText(this.mark[edge]);
        if (event.key === "Enter") input.blur();
      };
    }
  }

  private typed(edge: "start_ms" | "end_ms"): void {
    const { sheet, player } = this;
    const text = this.inputs[edge].value;
    const { duration_ms } = player.frames;
    const time_ms = parseTime(text);
    const mark = { ...this.mark, [edge]: player.frames.nearest(time_ms ?? 0) };
    if (!player.ready) say("The video has not loaded yet.");
    else if (time_ms === null) say(`“${text}” is not a time. Type seconds, or 1:02.5.`);
    else if (time_ms > duration_ms) say(`The video ends at ${timeText(duration_ms)}.`);
    else if (mark.start_ms >= mark.end_ms) say("A mark must end after it starts.");
    else {
      sheet.put(mark, this.mark);
      this.mark = mark;
      player.seek(mark[edge]);
    }
    this.inputs[edge].value = timeText(this.mark[edge]);
  }
}

/** The marks as a list with times that can be typed. Only the rows in sight exist. */
export class MarkList {
  private readonly scroller = byId("marks");
  private readonly list = element("ol");
  private readonly rows = new Map<number, Row>();
  private shown: Parameters<MarkList["show"]> = [[], null, new Set()];

  constructor(
    private readonly classes: readonly LabelClass[],
    private readonly sheet: Sheet,
    private readonly player: Player,
  ) {
    this.scroller.append(this.list);
    this.scroller.onscroll = () => this.show(...this.shown);
    new ResizeObserver(() => this.show(...this.shown)).observe(this.scroller);
  }

  show(marks: readonly Mark[], selected: Mark | null, short: ReadonlySet<Mark>): void {
    const { scroller, list, rows } = this;
    list.style.height = `${marks.length * ROW_PX}px`;
    if (selected && selected !== this.shown[1]) {
      const top_px = marks.indexOf(selected) * ROW_PX;
      const least_px = top_px + ROW_PX - scroller.clientHeight;
      scroller.scrollTop = Math.min(top_px, Math.max(least_px, scroller.scrollTop));
    }
    this.shown = [marks, selected, short];

    const { scrollTop, clientHeight } = scroller;
    const first = Math.max(0, Math.floor(scrollTop / ROW_PX) - SPARE_ROWS);
    const inSight = marks.slice(first, Math.ceil((scrollTop + clientHeight) / ROW_PX) + SPARE_ROWS);
    for (const [index, row] of rows) {
      if (index >= first && index < first + inSight.length) continue;
      rows.delete(index);
      row.root.remove();
    }
    let previous: HTMLElement | undefined;
    inSight.forEach((mark, offset) => {
      const index = first + offset;
      let row = rows.get(index);
      if (!row) {
        row = new Row(mark, index, this.classes, this.sheet, this.player);
        rows.set(index, row);
        if (previous) previous.after(row.root);
        else list.prepend(row.root);
      }
      row.show(mark, mark === selected, short.has(mark));
      previous = row.root;
    });
  }
}

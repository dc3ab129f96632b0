import type { LabelClass, Mark, Project } from "../api/types";
import { byId, find, oncePerFrame, setText } from "../dom/elements";
import type { ClassPicker } from "../keys/classes";
import type { Player } from "../player/player";
import { stretchAt } from "../time/search";
import { lengthText } from "../time/text";
import type { Block } from "../timeline/lanes";
import type { Timeline } from "../timeline/timeline";
import { Dragging } from "./dragging";
import { MarkList } from "./list";
import type { Marking } from "./marking";
import { tooShort, total } from "./marks";
import type { Sheet } from "./sheet";

const fullName = ({ name, title }: LabelClass) =>
  title && title !== name ? `${name} · ${title}` : name;

/** Draws the sheet wherever it shows: timeline, list, palette, picture and buttons. */
export class View {
  private readonly classes: Map<number, LabelClass>;
  private readonly list: MarkList;
  private readonly dragging: Dragging;
  private readonly badge = byId("badge");

  constructor(
    private readonly project: Project,
    private readonly sheet: Sheet,
    private readonly player: Player,
    private readonly marking: Marking,
    private readonly timeline: Timeline,
    private readonly picker: ClassPicker,
  ) {
    this.classes = new Map(project.classes.map((labelClass) => [labelClass.id, labelClass]));
    this.list = new MarkList(project.classes, sheet, player);
    this.dragging = new Dragging(sheet, player, marking);
    const drawSheet = oncePerFrame(() => this.drawSheet());
    const drawMoment = oncePerFrame(() => this.drawMoment());
    sheet.onChange((change) => {
      if (change !== "watched") drawSheet();
      if (change === "edited" && sheet.open) timeline.makeVisible(project.sample_ms);
      this.drawLanes();
      drawMoment();
    });
    player.on("change", () => {
      if (sheet.open) this.drawLanes();
      drawMoment();
    });
  }

  private tooShort(marks: readonly Mark[]): Set<Mark> {
    return tooShort(marks, this.player.frames.duration_ms, this.project.sample_ms);
  }

  private drawLanes(): void {
    const { marks, selected, growing } = this.marking.onScreen();
    const short = this.tooShort(marks);
    const blocks = marks.map((mark): Block => {
      const labelClass = this.classes.get(mark.class_id);
      const hatched = short.has(mark) && mark !== growing;
      return {
        start_ms: mark.start_ms,
        end_ms: mark.end_ms,
        colour: labelClass?.colour ?? "--muted",
        label: labelClass?.name,
        note: hatched ? "too short" : undefined,
        hatched,
        selected: mark === selected,
        opacity: mark === growing ? 0.6 : 1,
      };
    });
    const placeholder =
      this.sheet.frozen || this.sheet.open ? "" : "Press a class key to start a mark, or drag here";
    const watched = this.sheet.watched.map((stretch) => ({ ...stretch, colour: "--accent" }));
    this.timeline.setLanes([
      { blocks: watched, height_px: 3 },
      { blocks, height_px: 44, placeholder, pointer: this.dragging },
    ]);
  }

  /** What follows the playhead. */
  private drawMoment(): void {
    const { sheet, player, marking, badge } = this;
    const { duration_ms } = player.frames;
    const here =
      sheet.open ??
      stretchAt(
        (sheet.preview ?? sheet).marks,
        player.time_ms - Number(player.time_ms >= duration_ms),
      );
    const labelClass = here && this.classes.get(here.class_id);
    const name = labelClass ? `${sheet.open ? "Marking " : ""}${fullName(labelClass)}` : "";
    setText(badge, marking.changingClass ? "Press the mark’s new class key, or Esc" : name);
    badge.style.setProperty("--class", labelClass?.colour ?? null);
    badge.classList.toggle("live", sheet.open !== null);
    this.timeline.highlight(player.looped);

    const watched = Math.floor((100 * total(sheet.watched)) / duration_ms);
    setText(byId("watched"), `${watched}% watched`);
    const target = marking.target !== undefined;
    const usable = {
      undo: sheet.canUndo,
      redo: sheet.canRedo,
      split: sheet.marks.length > 0,
      join: sheet.marks.length > 1,
      delete: target || sheet.open !== null,
      fill: true,
      submit: true,
    };
    for (const [command, wanted] of Object.entries(usable)) {
      const button = document.querySelector<HTMLButtonElement>(`[data-command="${command}"]`);
      if (button) button.disabled = !wanted || !marking.editable;
    }
  }

  /** What changes only with the marks. */
  private drawSheet(): void {
    const { sheet, project } = this;
    const { marks, selected } = sheet.preview ?? sheet;
    const short = this.tooShort(marks);
    this.list.show(marks, selected, short);
    this.picker.show(sheet.open?.class_id ?? this.marking.class_id, sheet.open !== null);

    const write = (id: string, text: string) => setText(byId(id), text);
    const unmarked_ms = this.player.frames.duration_ms - total(marks);
    byId("no-marks").hidden = marks.length > 0;
    write("mark-count", marks.length ? String(marks.length) : "");
    write("unmarked", unmarked_ms ? `${lengthText(unmarked_ms)} unmarked` : "All marked");
    write("submit-label", marks.length || sheet.open ? "Submit" : "Nothing to mark");
    find(".submit", HTMLElement).classList.toggle("primary", marks.length > 0 || !!sheet.open);
    const which = short.size === 1 ? "1 mark is" : `${short.size} marks are`;
    const sample = lengthText(project.sample_ms);
    write("short-note", short.size ? `${which} too short for a sample (${sample}).` : "");
  }
}

import type { LabelClass } from "../api/types";
import { element } from "../dom/elements";
import { keyName } from "./table";

const DIGITS = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

/**
 * What to type for each class: 1 to 9, and past nine classes the last of those become two digits
 * (8, 90, 91, …). No code begins another, so there is never a wait to see whether more follows.
 */
export function classCodes(count: number): string[] {
  const codes = DIGITS.slice(1);
  while (codes.length < count) {
    const index = codes.findLastIndex((code) => code.length === codes[0]?.length);
    codes.splice(index, 1, ...DIGITS.map((digit) => `${codes[index] ?? ""}${digit}`));
  }
  return codes.slice(0, count);
}

/** A class's colour as a dot, to stand beside its name. */
export function swatch(colour: string): HTMLElement {
  const dot = element("span", "swatch");
  dot.style.setProperty("--class", colour);
  return dot;
}

/** Called at a pick's first key or click, while its moment is exact; gives what to do with it. */
export type BeginPick = (event: KeyboardEvent | MouseEvent) => (picked: LabelClass) => void;

/** A palette of classes, picked by click or by code. Put `keys` and `press` in the key table. */
export class ClassPicker {
  readonly keys = DIGITS.slice(1);
  /** For the help: `1–4`, or `1–8, 90–93`. */
  readonly shown: string;
  private readonly entries: { labelClass: LabelClass; code: string; button: HTMLElement }[];
  private typed = "";
  private finish: ReturnType<BeginPick> | null = null;

  constructor(
    root: HTMLElement,
    classes: readonly LabelClass[],
    private readonly begin: BeginPick,
  ) {
    const codes = classCodes(classes.length);
    const lengths = [...new Set(codes.map((code) => code.length))];
    this.shown = lengths
      .map((length) => codes.filter((code) => code.length === length))
      .map((alike) => [...new Set([alike[0], alike.at(-1)])].join("–"))
      .join(", ");
    this.entries = classes.map((labelClass, index) => {
      const { name, title, colour } = labelClass;
      const code = codes[index] ?? "";
      const button = element("button", "", element("kbd", "", code), swatch(colour));
      button.append(element("b", "", name), element("span", "muted", title === name ? "" : title));
      button.title = title || name;
      button.style.setProperty("--class", colour);
      button.onclick = (event) => begin(event)(labelClass);
      return { labelClass, code, button };
    });
    root.classList.add("palette");
    root.classList.toggle("many", classes.length > 9);
    root.replaceChildren(...this.entries.map(({ button }) => button));
    // Ahead of the key table, which knows nothing of a half-typed code.
    document.addEventListener("keydown", (event) => this.continue(event), { capture: true });
    document.addEventListener("pointerdown", () => this.type(""));
  }

  /** The first digit of a code. */
  readonly press = (event: KeyboardEvent | MouseEvent): void => {
    if (!(event instanceof KeyboardEvent)) return;
    this.finish = this.begin(event);
    this.type(keyName(event).slice(-1));
  };

  /** Shows which class is chosen, and whether it is being marked right now. */
  show(class_id: number | null, live = false): void {
    for (const { labelClass, button } of this.entries) {
      button.ariaPressed = String(labelClass.id === class_id);
      button.classList.toggle("live", live && labelClass.id === class_id);
    }
  }

  private continue(event: KeyboardEvent): void {
    if (!this.typed || event.repeat || event.key === "Shift") return;
    const digit = /^(?:Shift\+)?(\d)$/.exec(keyName(event))?.[1];
    if (digit ?? event.key === "Escape") event.preventDefault();
    this.type(digit ? this.typed + digit : "");
  }

  private type(typed: string): void {
    const matches = typed ? this.entries.filter(({ code }) => code.startsWith(typed)) : [];
    const picked = matches.find(({ code }) => code === typed);
    this.typed = picked || !matches.length ? "" : typed;
    for (const { code, button } of this.entries) {
      button.classList.toggle("passed-over", !code.startsWith(this.typed));
    }
    if (this.entries.length > 9) {
      for (const entry of [matches.at(-1), matches[0]]) {
        entry?.button.scrollIntoView({ block: "nearest" });
      }
    }
    if (picked) this.finish?.(picked.labelClass);
  }
}

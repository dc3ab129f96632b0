import { element } from "../dom/elements";

/** One row of a page's key table, from which come its handler, its help and its tooltip. */
export interface Binding {
  /** As `keyName` spells them. `Mod` is Ctrl or ⌘. */
  keys: string[];
  group: string;
  does: string;
  run: (event: KeyboardEvent | MouseEvent) => void;
  /** A button with this `data-command` runs it too. */
  id?: string;
  /** What the help shows, where a list of the keys would be too long. */
  shown?: string;
  /** Whether holding the key down runs it again. */
  repeats?: boolean;
}

type Press = Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">;

/**
 * The name of a key press, the same on every layout.
 *
 * Digits go by their place, as AZERTY's top row types other signs. Letters go by what they type,
 * so that J is the key marked J, and by their place where the layout has no Latin letters.
 */
export function keyName({ key, code, shiftKey, ctrlKey, metaKey, altKey }: Press): string {
  if (key === "?") return key;
  const digit = /^Digit(\d)$/.exec(code)?.[1];
  const letter = /^[ -~]$/.test(key) ? undefined : /^Key(.)$/.exec(code)?.[1];
  const name = digit ?? letter ?? (key === " " ? "Space" : key.replace(/^.$/, key.toUpperCase()));
  // A sign such as + needs Shift on some layouts and not on others.
  const shifted = shiftKey && /^\w/.test(name);
  return [(ctrlKey || metaKey) && "Mod", altKey && "Alt", shifted && "Shift", name]
    .filter(Boolean)
    .join("+");
}

const SIGNS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};

function keyParts(name: string): string[] {
  const mod = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";
  return name.split(/\+(?=.)/).map((part) => (part === "Mod" ? mod : (SIGNS[part] ?? part)));
}

/** Whether the focused element has its own use for the key. */
function isTaken(target: EventTarget | null, name: string): boolean {
  // The focus stays in a dialog for a moment after it has closed.
  if (!(target instanceof Element) || target.closest("dialog:not([open])")) return false;
  if (target.closest("input, textarea, select, [contenteditable]")) return true;
  return ["Enter", "Space"].includes(name) && target.closest("button, a, summary") !== null;
}

/** Runs the table's keys and the page's `data-command` buttons, except while a dialog is open. */
export function bindKeys(table: readonly Binding[]): void {
  const byKey = new Map(table.flatMap((row) => row.keys.map((key) => [key, row] as const)));
  document.addEventListener("keydown", (event) => {
    const name = keyName(event);
    if (document.querySelector("dialog:modal")) {
      // The key that opened a question must not also answer it by being held.
      if (event.repeat && name === "Enter") event.preventDefault();
    } else if (isTaken(event.target, name)) {
      if (name === "Escape") (event.target as HTMLElement).blur();
    } else if (byKey.has(name) && !event.defaultPrevented) {
      event.preventDefault();
      const row = byKey.get(name);
      if (row && (row.repeats || !event.repeat)) row.run(event);
    }
  });
  // A clicked button must not keep the focus, or the next Space would press it again.
  document.addEventListener("mousedown", (event) => {
    if (!(event.target instanceof Element) || event.target.closest("dialog")) return;
    if (!event.target.closest("button, summary")) return;
    event.preventDefault();
    (document.activeElement as HTMLElement | null)?.blur();
  });
  for (const button of document.querySelectorAll<HTMLElement>("[data-command]")) {
    const row = table.find(({ id }) => id === button.dataset.command);
    if (!row) continue;
    button.addEventListener("click", row.run);
    button.title = row.keys[0] ? `${row.does} (${keyParts(row.keys[0]).join("+")})` : row.does;
    if (!button.textContent.trim()) button.ariaLabel ??= row.does;
  }
}

/** The table as help, a section for each group, for an element of class `key-help`. */
export function keyHelp(table: readonly Binding[]): HTMLElement[] {
  const listed = table.filter((row) => row.keys.length);
  return [...new Set(listed.map((row) => row.group))].map((group) => {
    const rows = listed
      .filter((row) => row.group === group)
      .map((row) => {
        const keys = keyParts(row.shown ?? row.keys[0] ?? "").map((key) => element("kbd", "", key));
        return element("div", "", element("dt", "", row.does), element("dd", "", ...keys));
      });
    return element("section", "", element("h3", "", group), element("dl", "", ...rows));
  });
}

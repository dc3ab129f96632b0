import { element, find } from "../dom/elements";
import { keyName } from "../keys/table";

let fading: ReturnType<typeof setTimeout> | undefined;

/** A passing remark over the picture, for as long as it takes to read. */
export function say(text: string): void {
  const remark = find("#remark", HTMLElement);
  remark.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => remark.replaceChildren(), 2500 + 60 * text.length);
}

export interface Choice<Value> {
  value: Value;
  label: string;
  /** As `keyName` spells it. `Enter` makes it the default. */
  key?: string;
}

/** Asks a question, which stays until one of the choices is taken. */
export async function ask<Value>(
  title: string,
  body: (string | Node)[],
  choices: Choice<Value>[],
): Promise<Value | undefined> {
  const buttons = choices.map(({ label, key }, index) => {
    const button = element("button", key === "Enter" ? "primary" : "", label);
    if (key) button.append(" ", element("kbd", "", key === "Escape" ? "Esc" : key));
    button.autofocus = key === "Enter";
    button.value = String(index);
    return button;
  });
  const heading = element("h2", "", title);
  const form = element("form", "answers", ...buttons);
  const parts = body.map((part) => (typeof part === "string" ? element("p", "", part) : part));
  const dialog = element("dialog", "question", heading, ...parts, form);
  form.method = "dialog";
  dialog.ariaLabel = title;
  // With no default, the focus rests on the question: a key meant for marking must not answer it.
  if (!buttons.some((button) => button.autofocus)) {
    Object.assign(heading, { tabIndex: -1, autofocus: true });
  }
  dialog.onkeydown = (event) => {
    const name = keyName(event);
    if (name !== "Enter") buttons[choices.findIndex(({ key }) => key === name)]?.click();
    // The page's own keys must not see a key that closed the dialog.
    if (!dialog.open) event.preventDefault();
  };
  find("#editor", HTMLElement).append(dialog);
  while (!dialog.returnValue) {
    dialog.showModal();
    await new Promise((closed) => (dialog.onclose = closed));
  }
  dialog.remove();
  return choices[Number(dialog.returnValue)]?.value;
}

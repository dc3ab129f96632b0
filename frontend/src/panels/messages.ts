import type { ApiError } from "../api/client";
import { byId, element, find, setText } from "../dom/elements";
import { keyName } from "../keys/table";

let fading: ReturnType<typeof setTimeout> | undefined;

/** A passing remark over the picture, for as long as it takes to read. */
export function say(text: string): void {
  const remark = byId("remark");
  remark.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => remark.replaceChildren(), 2500 + 60 * text.length);
}

/** A problem that stays on the picture until it is over. */
export function showProblem(failure: ApiError | null, text = ""): void {
  byId("problem").hidden = !failure;
  setText(byId("problem-text"), text);
  find("#problem .login", HTMLElement).hidden = failure?.status !== 401;
}

export interface Choice<Value> {
  value: Value;
  label: string;
  /** As `keyName` spells it. `Enter` makes it the default. */
  key?: string;
}

/** Asks a question, which stays until one of the choices is taken. */
export function ask<Value>(
  title: string,
  body: (string | Node)[],
  choices: Choice<Value>[],
): Promise<Value> {
  const heading = element("h2", "", title);
  const answers = element("div", "answers");
  const parts = body.map((part) => (typeof part === "string" ? element("p", "", part) : part));
  const dialog = element("dialog", "question", heading, ...parts, answers);
  dialog.ariaLabel = title;
  // With no default, the focus rests on the question: a key meant for marking must not answer it.
  heading.tabIndex = -1;
  heading.autofocus = !choices.some(({ key }) => key === "Enter");

  return new Promise((resolve) => {
    const answer = (value: Value) => {
      dialog.onclose = null;
      dialog.close();
      dialog.remove();
      resolve(value);
    };
    for (const { value, label, key } of choices) {
      const button = element("button", key === "Enter" ? "primary" : "", label);
      if (key) button.append(" ", element("kbd", "", key === "Escape" ? "Esc" : key));
      button.autofocus = key === "Enter";
      button.onclick = () => answer(value);
      answers.append(button);
    }
    dialog.onkeydown = (event) => {
      const choice = choices.find(({ key }) => key === keyName(event));
      // Enter presses whichever button has the focus.
      if (!choice || choice.key === "Enter") return;
      event.preventDefault();
      answer(choice.value);
    };
    dialog.onclose = () => dialog.showModal();
    find("main", HTMLElement).append(dialog);
    dialog.showModal();
  });
}

import { ApiError } from "../api/client";
import { find } from "../dom/elements";
import { keyName } from "../keys/table";

/**
 * Opens one of the template's dialogs, and passes its form's fields to `send`.
 *
 * If that fails, the dialog stays open with what was typed, and says why.
 */
export function openForm(id: string, send: (fields: object) => Promise<void>): void {
  const dialog = find(`#${id}`, HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const problem = find('[role="alert"]', HTMLElement, form);
  let sending = false;
  problem.replaceChildren();
  find(".cancel", HTMLElement, form).onclick = () => dialog.close();
  dialog.onkeydown = (event) => {
    const typing = event.target instanceof HTMLInputElement && event.target.type === "text";
    if (typing || !dialog.open) return;
    const radio = form.querySelectorAll<HTMLElement>('[type="radio"]')[Number(keyName(event)) - 1];
    radio?.focus();
    radio?.click();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    try {
      await send(Object.fromEntries(new FormData(form)));
      form.reset();
      dialog.close();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      problem.textContent = `${error.message} Nothing was sent.`;
    } finally {
      sending = false;
    }
  };
  dialog.showModal();
}

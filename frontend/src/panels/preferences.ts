import { api } from "../api/client";
import type { Preferences } from "../api/types";
import { find } from "../dom/elements";
import type { Player } from "../player/player";
import { say } from "./messages";

/** A person's settings: applied at once, kept on the server, and edited in `#preferences`. */
export class PreferencePanel {
  private readonly form = find("#preferences", HTMLFormElement);
  private sending: Promise<unknown> = Promise.resolve();

  constructor(
    readonly values: Preferences,
    private readonly player: Player,
  ) {
    this.apply();
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.form.addEventListener("change", ({ target }) => {
      if (!(target instanceof HTMLInputElement) || !target.reportValidity()) return;
      this.set({ [target.name]: target.type === "checkbox" ? target.checked : +target.value });
    });
  }

  set(changes: Partial<Preferences>): void {
    Object.assign(this.values, changes);
    this.apply();
    // In turn, so that the last of two quick changes is the one that stays.
    this.sending = this.sending
      .then(() => api("PATCH", "me/", changes))
      .catch((error: unknown) =>
        say(`${(error as Error).message} The setting holds until you leave this page.`),
      );
  }

  private apply(): void {
    document.body.classList.toggle("blur", this.values.blur);
    document.body.classList.toggle("greyscale", this.values.greyscale);
    this.player.setSound(this.values.sound);
    for (const input of this.form.querySelectorAll("input")) {
      const value = this.values[input.name as keyof Preferences];
      if (typeof value === "boolean") input.checked = value;
      else input.valueAsNumber = value;
    }
  }
}

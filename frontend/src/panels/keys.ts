import { find } from "../dom/elements";
import type { Binding } from "../keys/table";
import type { Guidelines } from "./guidelines";
import type { PreferencePanel } from "./preferences";

/** The keys for the panels beside a player. `Esc` closes one, and with none open is the page's. */
export function panelKeys(
  guidelines: Guidelines,
  preferences: PreferencePanel,
  back: Omit<Binding, "keys">,
): Binding[] {
  const escape: Binding["run"] = (event) => {
    const popover = document.querySelector<HTMLElement>(":popover-open");
    if (popover) popover.hidePopover();
    else if (guidelines.open) guidelines.toggle();
    else back.run(event);
  };
  // prettier-ignore
  return [
    { ...back, keys: ["Escape"], run: escape },
    { group: "View", id: "guidelines", keys: ["G"], does: "Show or hide the guidelines", run: () => guidelines.toggle() },
    { group: "View", keys: ["V"], does: "Blur the footage, or stop", run: () => preferences.set({ blur: !preferences.values.blur }) },
    { group: "View", id: "help", keys: ["?", "H"], does: "Show the keys", run: () => find("#help", HTMLDialogElement).showModal() },
  ];
}

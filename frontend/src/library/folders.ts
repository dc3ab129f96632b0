import { element, find } from "../dom/elements";
import type { Picked } from "./picking";

export interface NamedClass {
  name: string;
  title: string;
}

/** Each file's class, by the innermost folder that names one, else by asking. Null if cancelled. */
export async function classesOf(
  picked: Picked[],
  classes: NamedClass[],
): Promise<(string | undefined)[] | null> {
  const byName = new Map([
    ...classes.map(({ name, title }) => [title.toLowerCase(), name] as const),
    ...classes.map(({ name }) => [name.toLowerCase(), name] as const),
  ]);
  const named = picked.map(({ folders }) =>
    folders
      .map((folder) => byName.get(folder.trim().toLowerCase()))
      .filter(Boolean)
      .at(-1),
  );
  const unknown = picked.flatMap(({ folders }, index) => (named[index] ? [] : folders.slice(-1)));
  const answers = await ask([...new Set(unknown)], classes);
  return answers && picked.map(({ folders }, i) => named[i] ?? answers.get(folders.at(-1) ?? ""));
}

async function ask(folders: string[], classes: NamedClass[]): Promise<Map<string, string> | null> {
  if (!folders.length) return new Map();
  const dialog = find("#folder-classes", HTMLDialogElement);
  const rows = folders.map((folder) => {
    const options = classes.map(({ name }) => new Option(name, name));
    const select = element("select", "", new Option("No class", ""), ...options);
    select.ariaLabel = folder;
    return [folder, select] as const;
  });
  find(".fields", HTMLElement, dialog).replaceChildren(
    ...rows.map(([folder, select]) => element("div", "", element("b", "", folder), select)),
  );
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => {
    dialog.addEventListener("close", resolve, { once: true });
  });
  return dialog.returnValue ? new Map(rows.map(([folder, { value }]) => [folder, value])) : null;
}

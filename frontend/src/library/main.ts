import { embeddedJson, find } from "../dom/elements";
import { type NamedClass, classesOf } from "./folders";
import { type Picked, fromDrop, fromInput, isWanted } from "./picking";
import { helpTicking } from "./ticks";
import { Uploads } from "./uploads";

const TABLE = /\.(csv|tsv|xlsx)$/i;

const boot = embeddedJson("boot") as {
  project_id: number;
  classes: NamedClass[];
  suffixes: string[];
};
const uploads = new Uploads(boot.project_id);

async function upload(picked: Picked[]): Promise<void> {
  const tables = picked.filter(({ file }) => TABLE.test(file.name));
  const rest = picked.filter(({ file }) => !TABLE.test(file.name));
  const wanted = rest.filter((each) => isWanted(each, boot.suffixes));
  const label_use = find("#label-use", HTMLSelectElement).value;
  const classes = label_use ? await classesOf(wanted, boot.classes) : [];
  if (!classes) return;
  uploads.add(
    wanted.map((each, index) => {
      const label_class = classes[index];
      return { ...each, metadata: { ...(label_class && { label_class, label_use }) } };
    }),
  );
  if (tables[0]) {
    const names = tables[0].file.name + (tables[1] ? ` and ${tables.length - 1} more tables` : "");
    uploads.note(`Left out ${names}. Use “Groups from a file” for groups, and Import for labels.`);
  }
  const others = rest.length - wanted.length;
  if (others) uploads.note(`Left out ${others} of the folder's files, which are not videos.`);
  if (!picked.length) uploads.note("There were no files in that.");
}

for (const id of ["#files", "#folder"]) {
  const input = find(id, HTMLInputElement);
  input.addEventListener("change", () => void upload(fromInput(input)));
}

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => {
  document.body.classList.remove("dropping");
});
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  fromDrop(event.dataTransfer).then(upload, () => {
    uploads.note("Some of those files could not be read, so none was uploaded.", "failure");
  });
});

// One input for all rows, since the list may be drawn again while a file is being chosen.
const replacement = find("#replacement", HTMLInputElement);
let replaced = "";
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.dataset.replace) return;
  replaced = target.dataset.replace;
  replacement.click();
});
replacement.addEventListener("change", () => {
  uploads.add(fromInput(replacement).map((each) => ({ ...each, metadata: { name: replaced } })));
});

helpTicking();
// The list holds still while videos are ticked.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (event.target instanceof Element && event.target.querySelector(":checked")) {
    event.preventDefault();
  }
});
// Left alone, Enter in any field would press the form's first button.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
  if (!event.target.closest(".shelf")) return;
  event.preventDefault();
  event.target.closest(".joined")?.querySelector("button")?.click();
});

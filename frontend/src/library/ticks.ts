/** Boxes marked `data-tick-all="NAME"` tick all of that name, and Shift ticks a run of them. */
export function helpTicking(): void {
  let last: HTMLInputElement | undefined;
  document.addEventListener("click", ({ target: box, shiftKey }) => {
    if (!(box instanceof HTMLInputElement) || box.type !== "checkbox") return;
    const name = box.dataset.tickAll ?? box.name;
    const all = [...(box.form?.querySelectorAll<HTMLInputElement>(`[name="${name}"]`) ?? [])];
    if (box.dataset.tickAll) {
      for (const each of all) each.checked = box.checked;
    } else if (shiftKey && last && all.includes(last)) {
      const ends = [all.indexOf(last), all.indexOf(box)];
      for (const each of all.slice(Math.min(...ends), Math.max(...ends) + 1)) {
        each.checked = box.checked;
      }
    }
    last = box;
  });
}

// Fills the progress bar of a form while htmx uploads it.

document.addEventListener("htmx:beforeSend", (event) => {
  const bar = (event.target as Element).querySelector<HTMLProgressElement>("progress.sending");
  const { xhr } = (event as CustomEvent<{ xhr: XMLHttpRequest }>).detail;
  if (!bar) return;
  xhr.upload.addEventListener("progress", ({ loaded, total }) => {
    bar.value = loaded / total;
  });
  xhr.addEventListener("error", () => {
    bar.closest("form")?.querySelector("[data-unsent]")?.removeAttribute("hidden");
  });
});

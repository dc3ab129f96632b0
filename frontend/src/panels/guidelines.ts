import type { Example, GuidelineChange, LabelClass, Project } from "../api/types";
import { byId, element, find } from "../dom/elements";
import { classCodes, swatch } from "../keys/classes";
import { ask } from "./messages";

function heading({ name, title, colour }: LabelClass): HTMLElement {
  const full = element("span", "muted", title === name ? "" : title);
  return element("h3", "class-heading", swatch(colour), name, full);
}

/** A clip that loops while it is in sight, and loads no sooner. A click pauses it. */
function clip({ url, start_ms, end_ms }: Example, name: string): HTMLElement {
  const video = element("video", "footage");
  const button = element("button", "example", video);
  const start_s = (start_ms + 1) / 1000;
  const play = () => void video.play().catch(() => undefined); // Refused if paused meanwhile.
  const again = () => {
    video.currentTime = start_s;
    play();
  };
  const loop: VideoFrameRequestCallback = (_, { mediaTime }) => {
    if (mediaTime * 1000 + 1 >= end_ms && !video.seeking && !video.paused) again();
    video.requestVideoFrameCallback(loop);
  };
  Object.assign(video, { muted: true, playsInline: true, onended: again });
  video.requestVideoFrameCallback(loop);
  button.ariaLabel = `Play or pause this example of ${name}`;
  button.onclick = () => (video.paused ? play() : video.pause());
  new IntersectionObserver((entries) => {
    if (entries.at(-1)?.isIntersecting) {
      video.src ||= `${url}#t=${start_s}`;
      if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
    } else video.pause();
  }).observe(video);
  return button;
}

/** The panel beside the picture. It is not a dialog, so marking goes on while it is open. */
export class Guidelines {
  private readonly panel = byId("guidelines");

  constructor(private readonly project: Project) {}

  get open(): boolean {
    return !this.panel.hidden;
  }

  toggle(): void {
    const body = find(".panel-body", HTMLElement, this.panel);
    if (!body.firstElementChild) body.append(...this.sections());
    this.panel.hidden = this.open;
    find('header [data-command="guidelines"]', HTMLElement).ariaExpanded = String(this.open);
  }

  /** After the project's examples have changed. */
  refresh(): void {
    find(".panel-body", HTMLElement, this.panel).replaceChildren(...this.sections());
  }

  private sections(): HTMLElement[] {
    const { classes, guideline, examples } = this.project;
    const codes = classCodes(classes.length);
    const sections = classes.map((labelClass, index) => {
      const title = heading(labelClass);
      title.append(element("kbd", "", codes[index] ?? ""));
      const text = guideline.classes[labelClass.id];
      const clips = examples
        .filter(({ class_id }) => class_id === labelClass.id)
        .map((example) => clip(example, labelClass.name));
      return element(
        "section",
        "",
        title,
        text ? element("p", "prose", text) : element("p", "muted", "No guideline yet."),
        element("div", "examples", ...clips),
      );
    });
    return guideline.text ? [element("p", "prose", guideline.text), ...sections] : sections;
  }
}

/** Shows what has changed in the guidelines, until the labeller says that they have read it. */
export async function showChanges(changes: GuidelineChange[], project: Project): Promise<void> {
  const sections = changes.map(({ class_id, before, after }) => {
    const labelClass = project.classes.find(({ id }) => id === class_id);
    return element(
      "section",
      "",
      labelClass ? heading(labelClass) : element("h3", "class-heading", "For every class"),
      element("p", "prose", after || "This guideline has been removed."),
      before && element("p", "prose muted before", `Before: ${before}`),
    );
  });
  const body = element("div", "changes", ...sections);
  body.tabIndex = 0;
  await ask(
    "The guidelines have changed",
    [body],
    [{ value: true, label: "I have read this", key: "Enter" }],
  );
}

import type { LabelClass, Stretch } from "../api/types";
import { element } from "../dom/elements";
import { swatch } from "../keys/classes";
import { lengthText, timeText } from "../time/text";
import { lengthOf, longest, overlap } from "./selection";
import type { Choice, Decided, Review } from "./types";

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const stretchText = ({ start_ms, end_ms }: Stretch): string =>
  [start_ms, end_ms].map((ms) => timeText(ms, start_ms % 1000 || end_ms % 1000 ? 3 : 0)).join("–");

export function totalText(stretches: readonly Stretch[]): string {
  const total_ms = stretches.reduce((sum, stretch) => sum + lengthOf(stretch), 0);
  return total_ms < 1000 ? `${total_ms} ms` : lengthText(total_ms);
}

/** Choices as people read them. */
export class Words {
  private readonly classes: Map<Choice, LabelClass>;

  constructor(classes: readonly LabelClass[]) {
    this.classes = new Map(classes.map((labelClass) => [labelClass.id, labelClass]));
  }

  /** An earlier revision may hold a class that has since been merged into another. */
  name(choice: Choice): string {
    return choice === null ? "nothing" : (this.classes.get(choice)?.name ?? "another class");
  }

  colour(choice: Choice): string {
    return this.classes.get(choice)?.colour ?? "--muted";
  }

  chip(choice: Choice): HTMLElement {
    const colour = this.classes.get(choice)?.colour;
    const chip = element("span", colour ? "chip" : "chip nothing", this.name(choice));
    if (colour) chip.prepend(swatch(colour));
    return chip;
  }

  /** All that a key press did, its side effects included. */
  ruled(rulings: readonly Decided[], before: Review, after: Review): string {
    const choice = (longest(rulings.filter((r) => r.class_id !== null)) ?? rulings[0])?.class_id;
    const name = this.name(choice ?? null);
    const chosen = rulings.filter(({ class_id }) => class_id === choice);
    const others = rulings.filter(({ class_id }) => class_id !== choice);
    const slivers = after.slivers.filter((sliver) =>
      before.questions.some(({ asked }) => asked.some((part) => overlap(part, sliver))),
    );
    return [
      `Ruled ${name} on ${totalText(chosen)}`,
      others.length ? `, and nothing on ${totalText(others)} where ${name} did not lead.` : ".",
      slivers.length ? ` The ${totalText(slivers)} beside it is now a sliver, and left out.` : "",
    ].join("");
  }
}

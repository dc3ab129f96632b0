/** Who marked what on a stretch, and who ruled on it, when and why. */

import type { Stretch } from "../api/types";
import { element } from "../dom/elements";
import type { Scene } from "./lanes";
import type { Named } from "./names";
import { byStart, overlap } from "./selection";
import type { Decided, Ruling } from "./types";
import { plural, stretchText, type Words } from "./words";

const MOST_MARKS = 4;
const MOST_DECISIONS = 50;
const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export type Undo = (ruling_ids: number[], stretch: Stretch) => void;

const when = (date: string) => WHEN.format(new Date(date));

function markRows(marks: readonly Decided[], words: Words): HTMLElement[] {
  const row = (...parts: (Node | string)[]) => element("div", "marked", ...parts);
  const rows = marks
    .slice(0, MOST_MARKS)
    .map((mark) =>
      row(words.chip(mark.class_id), " ", element("span", "muted", stretchText(mark))),
    );
  const more = marks.length - MOST_MARKS;
  if (more > 0) rows.push(row(element("span", "muted", `and ${more} more`)));
  return rows.length ? rows : [row(words.chip(null))];
}

function ballotEntry(named: Named, stretch: Stretch, words: Words): HTMLElement {
  const { ballot, name, anonymous, flags } = named;
  const rows = (marks: Decided[]) =>
    markRows(
      marks.filter((it) => overlap(it, stretch)),
      words,
    );
  // When someone worked can say who they are.
  const dated = (text: string, date: string) => (anonymous ? text : `${text} ${when(date)}`);
  const [last, ...earlier] = ballot.revisions.toReversed();
  const title = element("p", "", element("b", "", name));
  title.append(...flags.map((flag) => element("span", "tag warn", flag)));
  if (last && !anonymous) {
    const how = last.imported ? "imported" : earlier.length ? "revised" : "handed in";
    title.append(element("span", "muted", dated(how, last.created_at)));
  }
  const revisions = earlier.map(({ number, marks, created_at }) => {
    const heading = element("p", "muted", dated(`Revision ${number}:`, created_at));
    return element("div", "earlier", heading, ...rows(marks));
  });
  return element("li", "ballot", title, ...rows(ballot.marks), ...revisions);
}

function decisionEntry(rulings: [Ruling, ...Ruling[]], words: Words, undo?: Undo): HTMLElement {
  const [first] = rulings;
  const who = element("b", "", first.author ?? "An import");
  const how = `${first.imported ? "imported" : "ruled"} ${when(first.created_at)}`;
  const title = element("p", "", who, element("span", "muted", how));
  const entry = element("li", "ruling", title, ...markRows(rulings.toSorted(byStart), words));
  if (first.reason) entry.append(element("p", "prose", first.reason));
  if (first.undone_at) {
    entry.classList.add("undone");
    entry.append(
      element("p", "muted", `Undone by ${first.undone_by ?? ""}, ${when(first.undone_at)}`),
    );
  } else if (undo) {
    const button = element("button", "", "Undo");
    button.ariaLabel = `Undo the ruling on ${stretchText(first)}`;
    button.onclick = () =>
      undo(
        rulings.map(({ id }) => id),
        first,
      );
    entry.append(button);
  }
  return entry;
}

/** Rulings, the newest first, and then the ballots. */
export function history({ review, ballots, words }: Scene, stretch: Stretch, undo?: Undo): Node[] {
  const decisions = new Map<string, [Ruling, ...Ruling[]]>();
  for (const ruling of review.rulings) {
    if (!decisions.get(ruling.decision)?.push(ruling)) decisions.set(ruling.decision, [ruling]);
  }
  const here = [...decisions.values()].filter((all) => all.some((it) => overlap(it, stretch)));
  const older = here.length - MOST_DECISIONS;
  const rest = `${plural(older, "older ruling")}: select a shorter stretch to see them.`;
  return [
    ...here
      .slice(-MOST_DECISIONS)
      .reverse()
      .map((all) => decisionEntry(all, words, undo)),
    ...(older > 0 ? [element("li", "muted", rest)] : []),
    ...ballots.map((named) => ballotEntry(named, stretch, words)),
  ];
}

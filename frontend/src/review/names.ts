import type { Ballot, Review } from "./types";

const KEY = "clipjury:hide-names";

export interface Named {
  ballot: Ballot;
  name: string;
  anonymous: boolean;
  /** Why it does not count, and whether it was made blind. */
  flags: string[];
}

function flags({ status, set_aside, blind }: Ballot): string[] {
  const why = { counted: "", late: "late", sent_back: "sent back" }[status];
  return [set_aside ? "set aside" : why, blind ? "" : "not blind"].filter(Boolean);
}

/** Who is behind each ballot, unless the lead would rather not know. Kept in this browser. */
export class Names {
  hidden = false;

  constructor() {
    try {
      this.hidden = localStorage.getItem(KEY) === "true";
    } catch {
      // Storage is switched off: names start shown.
    }
  }

  toggle(): void {
    this.hidden = !this.hidden;
    try {
      localStorage.setItem(KEY, String(this.hidden));
    } catch {
      // The choice holds until the page is left.
    }
  }

  /** Those that count come first. Hidden, they are ordered by their marks, which name nobody. */
  ballots({ ballots }: Review): Named[] {
    const key = (ballot: Ballot) => JSON.stringify([ballot.marks, flags(ballot)]);
    return ballots
      .map((ballot) => ({ ballot, key: this.hidden ? key(ballot) : "" }))
      .sort((a, b) => +b.ballot.counts - +a.ballot.counts || +(a.key > b.key) - +(a.key < b.key))
      .map(({ ballot }, index) => ({
        ballot,
        name: this.hidden ? `Ballot ${index + 1}` : ballot.labeller,
        anonymous: this.hidden,
        flags: flags(ballot),
      }));
  }

  person(name: string): string {
    return this.hidden ? "A labeller" : name;
  }
}

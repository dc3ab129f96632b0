import { api } from "../api/client";
import { overlap } from "./selection";
import { asAsked, listName } from "./suspects";
import type { Item, Review } from "./types";

const PAGE_SIZE = 20;
// Another lead may be at work on the same queue.
const PRELOAD_KEEPS_MS = 30_000;

interface Page {
  count: number;
  next: string | null;
  results: Item[];
}

export interface Upcoming {
  item: Item;
  review: Review;
}

const meet = (a: Item, b: Item) => a.video_id === b.video_id && overlap(a, b);

/** The project's disputes or suspects that match the page's filters, read from the server one step ahead. */
export class Queue {
  left = 0;
  passed: Item[] = [];
  private ahead: { found: Promise<Upcoming | null>; asked_ms: number } | null = null;

  constructor(
    private readonly project_id: number,
    private readonly filters: string,
    private readonly onCount: () => void,
  ) {}

  /** Finds what comes after an item while the lead looks at it. */
  lookAhead(current: Item, latest: Review | null): Promise<Upcoming | null> {
    const found = this.find(current, latest).catch(() => null); // `next` asks again, and reports it.
    this.ahead = { found, asked_ms: Date.now() };
    return found;
  }

  /** `latest` is the review on the desk, which knows of rulings that the one read ahead does not. */
  async next(latest: Review | null): Promise<Upcoming | null> {
    const { ahead } = this;
    this.ahead = null;
    const found = ahead && Date.now() - ahead.asked_ms < PRELOAD_KEEPS_MS && (await ahead.found);
    if (found) {
      const { item } = found;
      const review = item.video_id === latest?.video.id ? latest : found.review;
      if (review.questions.some((other) => overlap(item, other))) return { item, review };
    }
    return this.find(null, null);
  }

  private async find(current: Item | null, known: Review | null): Promise<Upcoming | null> {
    const query = new URLSearchParams(this.filters);
    query.set("page_size", String(PAGE_SIZE + this.passed.length));
    const unwanted = current ? [current, ...this.passed] : this.passed;
    for (let number = 1, more = true; more; number++) {
      query.set("page", String(number));
      const page = await api<Page>("GET", `projects/${this.project_id}/${listName()}/?${query}`);
      this.left = page.count;
      this.onCount();
      for (const item of page.results) {
        if (unwanted.some((other) => meet(item, other))) continue;
        const review =
          item.video_id === known?.video.id
            ? known
            : asAsked(await api<Review>("GET", `videos/${item.video_id}/review/`));
        if (review.questions.some((other) => overlap(item, other))) return { item, review };
      }
      more = page.next !== null;
    }
    return null;
  }
}

/** On the page of suspect labels, each suspect is asked about as a dispute would be. */

import { byId } from "../dom/elements";
import { byStart } from "./selection";
import type { Question, Review } from "./types";

/** The list that the page's queue reads. */
export const listName = (): string => byId("review").dataset.list ?? "disputes";

export function asAsked(review: Review): Review {
  if (listName() !== "suspects" || review.disputes === review.suspects) return review;
  const doubted = review.suspects.map(
    ({ start_ms, end_ms, class_id, predicted_class_id, confidence }): Question => ({
      start_ms,
      end_ms,
      asked: [{ start_ms, end_ms, leading: [class_id, predicted_class_id] }],
      following: [],
      stale_ruling: false,
      confidence,
    }),
  );
  const questions = [...review.questions, ...doubted].sort(byStart);
  return { ...review, disputes: review.suspects, questions };
}

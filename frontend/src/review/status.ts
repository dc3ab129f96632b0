import type { ApiError } from "../api/client";
import { byId, find } from "../dom/elements";
import { listName } from "./suspects";
import { plural } from "./words";

/** In place of the video: the queue is empty, or could not be read. */
export function showFinished(failure: ApiError | null, left: number, ruled: number): void {
  const filtered = [...new URLSearchParams(location.search).values()].some(Boolean);
  const tally = ruled ? `You made ${plural(ruled, "ruling")}. ` : "";
  let title = ruled ? "All settled" : "Nothing to settle";
  let text = filtered
    ? `${tally}No dispute that matches these filters is waiting.`
    : `${tally}When a video’s ballots give no majority on some stretch, it waits here.`;
  const kind = listName() === "suspects" ? "suspect label" : "dispute";
  if (kind !== "dispute") text = `${tally}No label is in doubt.`;
  if (failure) [title, text] = ["That did not go through", `${tally}${failure.message}`];
  else if (left) {
    title = "That was the last one";
    text = `${tally}The queue still holds the ${plural(left, kind)} that you passed over.`;
  }
  byId("finished-title").textContent = title;
  byId("finished-text").textContent = text;
  find("#finished .login", HTMLElement).hidden = failure?.status !== 401;
  byId("finished").hidden = false;
}

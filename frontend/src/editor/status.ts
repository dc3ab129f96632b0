import type { ApiError } from "../api/client";
import type { Task } from "../api/types";
import { byId, find, setText } from "../dom/elements";
import type { Draft } from "./draft";

export const labelUrl = (video_id: number): string => `/videos/${video_id}/label/`;

/** Not its ID in the project, which is often a file's name that gives the class away. */
export const videoName = ({ video }: Task): string => `Video ${video.id}`;

/** Puts a task's name and circumstances on the page. */
export function showTask(task: Task, project_name: string): void {
  document.title = `${videoName(task)} · ${project_name} · clipjury`;
  byId("video-name").textContent = videoName(task);
  byId("practice").hidden = !task.practice;
  byId("revising").hidden = !task.submitted || task.locked;
  byId("locked").hidden = !task.locked;
  find('[data-command="skip"]', HTMLButtonElement).disabled = task.submitted || task.locked;
  byId("lead-message").hidden = !task.message;
  find("#lead-message span", HTMLElement).textContent = task.message;
  byId("finished").hidden = true;
  byId("workspace").hidden = false;
  showProgress(task.progress);
}

export function showProgress({ done, left }: Task["progress"]): void {
  byId("progress-text").textContent = `${done} done · ${left} left`;
  Object.assign(find("#progress", HTMLProgressElement), { max: done + left || 1, value: done });
}

/** Offers the way back to the ballot just handed in. */
export function showPrevious(task: Task): void {
  for (const link of document.querySelectorAll<HTMLAnchorElement>("a.previous")) {
    Object.assign(link, { href: labelUrl(task.video.id), title: videoName(task), hidden: false });
  }
}

/** In place of the editor: there is nothing left, or the next video could not be fetched. */
export function showFinished(failure: ApiError | null): void {
  byId("workspace").hidden = true;
  byId("finished").hidden = false;
  byId("finished-title").textContent = failure ? "The next video did not come" : "All done for now";
  byId("finished-text").textContent = failure
    ? `${failure.message} Your work so far is safe.`
    : "Nothing is left for you to label in this project.";
  find("#finished .login", HTMLElement).hidden = failure?.status !== 401;
}

export function showSaving({ failure, marksSaved, hasPlace }: Draft): void {
  byId("no-place").hidden = hasPlace;
  const state = failure ? "failed" : marksSaved ? "saved" : "saving";
  const label = byId("save-state");
  label.dataset.state = state;
  setText(label, { failed: "Not saved", saved: "Saved", saving: "Saving…" }[state]);
}

/** What a failed save means for the labeller. */
export function saveAdvice({ passing, status }: ApiError, shelved: boolean): string {
  const kept = shelved
    ? "Your marks are kept in this browser"
    : "Keep this tab open for your marks";
  if (!passing) return `${kept}. Reload the page to try again.`;
  return `${kept}, and saving resumes when ${status === 401 ? "you log in" : "it is back"}.`;
}

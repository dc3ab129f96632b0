import { DetailedError, Upload } from "tus-js-client";

import { api, csrfToken, errorText } from "../api/client";
import { element, find, setText } from "../dom/elements";
import type { Picked } from "./picking";

const AT_ONCE = 3;
// Small enough for a proxy's limit on a request.
const PIECE_BYTES = 32 * 2 ** 20;
// About ten minutes of trying; any progress starts the list anew.
const RETRY_DELAYS_MS = [0, 1000, 3000, 5000, ...Array<number>(60).fill(10_000)];

export interface Wanted extends Picked {
  metadata: Record<string, string>;
}

interface Finished {
  video: { name: string };
  new: boolean;
}

const NOTHING_YET = { files: 0, added: 0, known: 0, failed: 0, bytes: 0, sent_bytes: 0 };

const pathOf = ({ file, folders }: Picked) => [...folders, file.name].join("/");
const megabytes = (bytes: number) => Math.round(bytes / 2 ** 20).toLocaleString("en");

/** The queue of files to send, and its progress on the page. */
export class Uploads {
  private waiting: Wanted[] = [];
  private readonly running = new Set<Upload>();
  private counts = { ...NOTHING_YET };
  private interrupted = false;
  private readonly total = find("#upload-total", HTMLElement);
  private readonly notes = find("#upload-notes", HTMLElement);
  private readonly cancelButton = find("#upload-cancel", HTMLElement);

  constructor(private readonly project_id: number) {
    this.cancelButton.addEventListener("click", () => {
      this.cancel();
    });
    addEventListener("beforeunload", (event) => {
      if (this.running.size) event.preventDefault();
    });
  }

  add(wanted: Wanted[]): void {
    if (!this.running.size) {
      this.counts = { ...NOTHING_YET };
      this.notes.replaceChildren();
    }
    this.waiting = this.waiting.concat(wanted);
    this.counts.files += wanted.length;
    for (const { file } of wanted) this.counts.bytes += file.size;
    this.goOn();
  }

  note(text: string, className = "muted"): void {
    this.notes.append(element("li", className, text));
  }

  private goOn(): void {
    for (const wanted of this.waiting.splice(0, AT_ONCE - this.running.size))
      void this.send(wanted);
    this.show();
  }

  private async send(wanted: Wanted): Promise<void> {
    const { file, metadata } = wanted;
    let sent_bytes = 0;
    const advance = (bytes: number) => {
      this.counts.sent_bytes += bytes - sent_bytes;
      sent_bytes = bytes;
    };
    const end = (outcome: "added" | "known" | "failed") => {
      if (!this.running.delete(upload)) return;
      this.counts[outcome] += 1;
      advance(file.size);
      document.body.dispatchEvent(new Event("uploaded"));
      this.goOn();
    };
    const fail = (error: Error) => {
      this.note(`${pathOf(wanted)}: ${reasonOf(error)}`, "failure");
      end("failed");
    };
    const finish = async () => {
      const answer = await api<Finished>("GET", upload.url?.split("/api/v1/").pop() ?? "");
      const { name } = answer.video;
      if (answer.new && !metadata.name && !file.name.trim().startsWith(name)) {
        this.note(`${pathOf(wanted)}: Another file has that name, so this one is ${name}.`);
      }
      end(answer.new ? "added" : "known");
    };
    const identity = [this.project_id, pathOf(wanted), file.size, file.lastModified, metadata];
    const upload: Upload = new Upload(file, {
      endpoint: new URL(`/api/v1/projects/${this.project_id}/uploads/`, location.href).href,
      chunkSize: PIECE_BYTES,
      retryDelays: RETRY_DELAYS_MS,
      metadata: { filename: file.name, ...metadata },
      fingerprint: () => Promise.resolve(JSON.stringify(identity)),
      removeFingerprintOnSuccess: true,
      onBeforeRequest: (request) => {
        request.setHeader("X-CSRFToken", csrfToken());
      },
      // Else a proxy's error while the server restarts would begin the upload anew.
      onAfterResponse: (request, response) => {
        if (request.getMethod() === "HEAD" && response.getStatus() >= 500) throw new Error();
      },
      // By default it gives up as soon as the browser is offline.
      onShouldRetry: (error) => {
        const status = error.originalResponse?.getStatus() ?? 0;
        const passing = status === 0 || status === 409 || status >= 500;
        this.interrupted = passing;
        this.show();
        return passing;
      },
      onProgress: (bytes) => {
        this.interrupted = false;
        advance(bytes);
        this.show();
      },
      onSuccess: () => void finish().catch(fail),
      onError: fail,
    });
    this.running.add(upload);
    const [earlier] = await upload.findPreviousUploads();
    if (earlier) upload.resumeFromPreviousUpload(earlier);
    if (this.running.has(upload)) upload.start();
  }

  private cancel(): void {
    this.note(`Cancelled ${this.waiting.length + this.running.size} of the files.`);
    // What cannot be removed now, the server's sweep removes later.
    for (const upload of this.running) upload.abort(true).catch(() => null);
    this.running.clear();
    this.waiting = [];
    this.show();
  }

  private show(): void {
    const { files, added, known, failed, bytes, sent_bytes } = this.counts;
    const busy = this.running.size > 0;
    const parts = [
      `${added} of ${files} uploaded`,
      known && `${known} here already`,
      failed && `${failed} failed`,
      busy && this.interrupted && "waiting for the server to answer again",
    ];
    setText(find("#upload-summary", HTMLElement), parts.filter(Boolean).join(", "));
    const sizes = busy ? `${megabytes(sent_bytes)} of ${megabytes(bytes)} MB` : "";
    setText(find("#upload-bytes", HTMLElement), sizes);
    const bar = find("progress", HTMLProgressElement, this.total);
    bar.value = bytes ? sent_bytes / bytes : 0;
    bar.hidden = this.cancelButton.hidden = !busy;
    this.total.hidden = !files;
  }
}

function reasonOf(error: Error): string {
  if (!(error instanceof DetailedError)) return error.message;
  const status = error.originalResponse?.getStatus();
  const resume = "Choose the file again, and it goes on from where it stopped.";
  if (status === 401) return `Your login has expired. Log in. ${resume}`;
  try {
    return errorText(JSON.parse(error.originalResponse?.getBody() ?? ""));
  } catch {
    return `${status ? `The server answered with error ${status}` : "The connection broke"}. ${resume}`;
  }
}

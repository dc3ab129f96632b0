const TIMEOUT_MS = 30_000;
// Browsers refuse to let a larger request outlive its page.
const KEEPALIVE_BYTES = 60_000;

/** A failed call, with a message fit to show. Status 0 means that no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  /** Whether the same call may well succeed later. */
  get passing(): boolean {
    return [0, 401, 408, 429].includes(this.status) || this.status >= 500;
  }
}

/** The sentences in a `{detail}` body or in nested field errors. */
export function errorText(body: unknown): string {
  if (typeof body === "string") return body;
  if (typeof body !== "object" || body === null) return "";
  if ("detail" in body) return errorText(body.detail);
  return Object.entries(body)
    .map(([field, value]) => {
      const text = errorText(value);
      return !text || /^(\d+|non_field_errors)$/.test(field) ? text : `${field}: ${text}`;
    })
    .filter(Boolean)
    .join(" ");
}

/** Read it at each call, as logging in again from another tab replaces it. */
export const csrfToken = () => /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";

/** Calls `/api/v1/PATH`. Gives the JSON answer, or null for 204; throws ApiError. */
export async function api<Answer = null>(
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE",
  path: string,
  payload?: object,
): Promise<Answer> {
  const body = payload && JSON.stringify(payload);
  let response: Response;
  try {
    response = await fetch(`/api/v1/${path}`, {
      method,
      body,
      headers: {
        Accept: "application/json",
        "Content-Type": "application/json",
        "X-CSRFToken": csrfToken(),
      },
      keepalive: document.hidden && (body?.length ?? 0) < KEEPALIVE_BYTES,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return (response.status === 204 ? null : await response.json()) as Answer;
  } catch {
    throw new ApiError(0, "The server cannot be reached.");
  }
  if (response.status === 401) throw new ApiError(401, "Your login has expired.");
  const text = errorText(await response.json().catch(() => null));
  throw new ApiError(response.status, text || `The server answered with error ${response.status}.`);
}

const pad = (value: number, digits: number) => String(value).padStart(digits, "0");

/** `1:02.500`, or `1:00:02.500` from an hour on. Fewer decimals cut, and never round up. */
export function timeText(time_ms: number, decimals = 3): string {
  const whole_ms = Math.round(time_ms);
  const seconds = Math.floor(whole_ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${pad(minutes % 60, 2)}`;
  const fraction = decimals ? `.${pad(whole_ms % 1000, 3).slice(0, decimals)}` : "";
  return `${lead}:${pad(seconds % 60, 2)}${fraction}`;
}

/** A length as one would say it: `0.04 s`, `2.5 s`, `3 min 4 s`, `1 h 2 min`. Never rounds up. */
export function lengthText(length_ms: number): string {
  if (length_ms < 1000) return `${Math.floor(length_ms / 10) / 100} s`;
  if (length_ms < 60_000) return `${Math.floor(length_ms / 100) / 10} s`;
  const [count, large, small] =
    length_ms < 3_600_000
      ? [Math.floor(length_ms / 1000), "min", "s"]
      : [Math.floor(length_ms / 60_000), "h", "min"];
  return `${Math.floor(count / 60)} ${large}${count % 60 ? ` ${count % 60} ${small}` : ""}`;
}

/** Milliseconds for `62.5`, `62,5 s`, `1:02.5` or `00:01:02`; null for anything else. */
export function parseTime(text: string): number | null {
  const match = /^(\d+(?::[0-5]?\d){0,2})?(?:[.,](\d*))? ?s?$/i.exec(text.trim());
  if (!match || !(match[1] ?? match[2])) return null;
  const seconds = (match[1] ?? "0").split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return seconds * 1000 + Math.round(Number(`0.${match[2] ?? ""}`) * 1000);
}

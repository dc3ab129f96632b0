import type { Stretch } from "../api/types";

/** The first index at which `reached` holds, or the length. It must hold from there on. */
export function firstIndex<Item>(items: ArrayLike<Item>, reached: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (reached(items[middle] as Item)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Of sorted stretches that do not overlap, the one that holds the time. */
export function stretchAt<Item extends Stretch>(
  stretches: readonly Item[],
  time_ms: number,
): Item | undefined {
  const found = stretches[firstIndex(stretches, (stretch) => stretch.end_ms > time_ms)];
  return found && found.start_ms <= time_ms ? found : undefined;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

import fc from "fast-check";
import { expect, test } from "vitest";

import type { Mark, Stretch } from "../api/types";
import { fill, fingerprint, gaps, place, tooShort, total, union } from "./marks";

const LENGTH_MS = 40;
const mark = (start_ms: number, end_ms: number, class_id = 1) => ({ start_ms, end_ms, class_id });
const anyMark = fc
  .tuple(fc.uniqueArray(fc.nat(LENGTH_MS), { minLength: 2, maxLength: 2 }), fc.nat(2))
  .map(([edges, class_id]) => mark(Math.min(...edges), Math.max(...edges), class_id));
const anyMarks = fc.array(anyMark, { maxLength: 5, size: "small" });
const placeAll = (marks: Mark[]) => marks.reduce<Mark[]>(place, []);

/** For each millisecond, the last stretch that covers it. */
function painted<Item extends Stretch>(stretches: readonly Item[]) {
  return Array.from({ length: LENGTH_MS }, (_, ms) =>
    stretches.findLast(({ start_ms, end_ms }) => start_ms <= ms && ms < end_ms),
  );
}
const classes = (marks: Mark[]) => painted(marks).map((found) => found?.class_id);
const inOrder = (list: Stretch[]) =>
  list.every(
    (it, index) => it.start_ms < it.end_ms && it.start_ms >= (list[index - 1]?.end_ms ?? 0),
  );

test("a mark placed inside another cuts it in two", () => {
  expect(place([mark(0, 10)], mark(4, 6, 2))).toEqual([mark(0, 4), mark(4, 6, 2), mark(6, 10)]);
});

test("placing marks is painting one over another", () => {
  fc.assert(
    fc.property(anyMarks, (marks) => {
      expect(classes(placeAll(marks))).toEqual(classes(marks));
      expect(inOrder(placeAll(marks))).toBe(true);
    }),
    { seed: 1 },
  );
});

test("the union and the gaps share out the video", () => {
  fc.assert(
    fc.property(anyMarks, (marks) => {
      const covered = painted(marks).map(Boolean);
      expect(painted(union(marks)).map(Boolean)).toEqual(covered);
      expect(painted(gaps(marks, LENGTH_MS)).map((gap) => !gap)).toEqual(covered);
      expect(total(union(marks)) + total(gaps(marks, LENGTH_MS))).toBe(LENGTH_MS);
    }),
    { seed: 1 },
  );
});

test("filling takes exactly the watched, unmarked time", () => {
  fc.assert(
    fc.property(anyMarks, anyMarks, (marks, watched) => {
      const filled = fill(placeAll(marks), union(watched), 0);
      const seen = painted(watched);
      expect(classes(filled)).toEqual(classes(marks).map((id, ms) => id ?? (seen[ms] && 0)));
      expect(inOrder(filled)).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("filled time joins the background marks beside it", () => {
  expect(fill([mark(2, 4)], [{ start_ms: 0, end_ms: 9 }], 1)).toEqual([mark(0, 9)]);
});

test("a mark is too short unless its run of one class lasts a sample", () => {
  const marks = [mark(1000, 2000), mark(2000, 3000), mark(3000, 4999, 2), mark(6000, 8000, 2)];
  expect([...tooShort(marks, 10_000, 2000)]).toEqual([marks[2]]);
});

test("a mark within 250 ms of the video's edges counts as reaching them", () => {
  expect(tooShort([mark(250, 1750)], 2000, 2000).size).toBe(0);
  expect(tooShort([mark(251, 1750)], 2000, 2000).size).toBe(1);
});

test("the fingerprint follows the content, not the order of fields", () => {
  expect(fingerprint([{ class_id: 1, end_ms: 23, start_ms: 1 }])).toBe(fingerprint([mark(1, 23)]));
  expect(fingerprint([mark(1, 23)])).not.toBe(fingerprint([mark(12, 3)]));
});

import fc from "fast-check";
import { expect, test } from "vitest";

import { Frames } from "./frames";

const uneven = new Frames([0, 34, 67, 500], 540);

test("times are read as little-endian", () => {
  const frames = Frames.decode(new Uint8Array([0, 0, 0, 0, 1, 2, 0, 0]).buffer, 1000);
  expect([frames.edge(0), frames.edge(1), frames.edge(2)]).toEqual([0, 513, 1000]);
});

test("a time belongs to the frame that appeared last", () => {
  expect([-5, 33, 34, 499, 539, 540, 9999].map((time_ms) => uneven.floor(time_ms))).toEqual([
    0, 0, 34, 67, 500, 540, 540,
  ]);
});

test("the nearest edge may be the video's end", () => {
  expect([-5, 16, 18, 300, 521, 600].map((time_ms) => uneven.nearest(time_ms))).toEqual([
    0, 0, 34, 500, 540, 540,
  ]);
});

test("steps stop at both ends", () => {
  expect([uneven.step(0, -1), uneven.step(67, 1), uneven.step(500, 1)]).toEqual([0, 500, 540]);
  expect([uneven.step(540, 1), uneven.step(540, -1)]).toEqual([540, 500]);
});

test.each([
  [10, 1],
  [24_000, 1001],
  [30_000, 1001],
  [240, 1],
])("at %i/%i fps, seeks and reports name the same frame for an hour", (frames, seconds) => {
  const count = Math.ceil((3600 * frames) / seconds);
  const exact = (index: number) => (index * seconds) / frames;
  const stored = (index: number) => Math.ceil((index * seconds * 1000) / frames);
  const table = new Frames(Uint32Array.from(Array(count).keys(), stored), stored(count));
  fc.assert(
    fc.property(fc.nat(count - 1), (index) => {
      const seek = table.middleSeconds(stored(index));
      expect(seek).toBeGreaterThan(exact(index));
      expect(seek).toBeLessThan(exact(index + 1));
      expect(table.fromSeconds(Math.floor(exact(index) * 1e6) / 1e6)).toBe(stored(index));
    }),
    { seed: 1 },
  );
});

import { expect, test } from "vitest";

import { Viewport } from "./viewport";

function zoomed() {
  const view = new Viewport(100_000, 500);
  view.width_px = 1000;
  view.zoom(10, 40_000);
  return view;
}

test("the anchor of a zoom stays under the pointer", () => {
  const view = zoomed();
  expect([view.start_ms, view.end_ms, view.x(40_000)]).toEqual([36_000, 46_000, 400]);
});

test("zoom stops at the least span and at the whole video", () => {
  const view = zoomed();
  view.zoom(1e6, 40_000);
  expect(view.span_ms).toBe(500);
  view.zoom(1e-6, 40_000);
  expect([view.start_ms, view.end_ms]).toEqual([0, 100_000]);
});

test("the page turns only when the time has left it, and never past the end", () => {
  const view = zoomed();
  const starts = [45_000, 47_000, 99_000].map((time_ms) => {
    view.reveal(time_ms);
    return view.start_ms;
  });
  expect(starts).toEqual([36_000, 46_000, 90_000]);
});

test("a stretch narrower than the least span is centred", () => {
  const view = zoomed();
  view.show({ start_ms: 1000, end_ms: 1100 });
  expect([view.start_ms, view.end_ms]).toEqual([800, 1300]);
});

import fc from "fast-check";
import { expect, test } from "vitest";

import { stretchAt } from "../time/search";
import { rulingsFor, selectionOf } from "./selection";
import type { Choice, Question } from "./types";

const [F, RIOT, CALM] = [1, 2, 3];
const part = (start_ms: number, end_ms: number, ...leading: Choice[]) => ({
  start_ms,
  end_ms,
  leading,
});

// 300–400 ms is agreed.
const question: Question = {
  start_ms: 100,
  end_ms: 720,
  asked: [part(110, 300, F, RIOT), part(420, 700, F, RIOT)],
  following: [part(100, 110, F, null), part(400, 420, RIOT, CALM), part(700, 720, RIOT, null)],
  stale_ruling: false,
};

const rule = (choice: Choice, edges = {}) =>
  rulingsFor({ ...selectionOf(question, question), ...edges }, choice).map(Object.values);

test("a brief part takes the choice only where it leads, and agreed time is left alone", () => {
  expect(rule(F)).toEqual([
    [100, 300, F],
    [400, 420, null],
    [420, 700, F],
    [700, 720, null],
  ]);
  expect(rule(RIOT)).toEqual([
    [100, 110, null],
    [110, 300, RIOT],
    [400, 720, RIOT],
  ]);
});

test("the choice reaches an edge that was moved, and the other edge keeps its rule", () => {
  expect(rule(RIOT, { start_ms: 50 })[0]).toEqual([50, 300, RIOT]);
  expect(rule(F, { start_ms: 410 })).toEqual([
    [410, 700, F],
    [700, 720, null],
  ]);
});

test("whatever the edges, rulings are in order and reach exactly from one to the other", () => {
  const edge = fc.oneof(fc.nat(800), fc.constantFrom(100, 110, 300, 400, 420, 700, 720));
  const property = fc.property(edge, edge, fc.constantFrom(F, RIOT, CALM), (a, b, choice) => {
    fc.pre(a !== b);
    const selection = { start_ms: Math.min(a, b), end_ms: Math.max(a, b), question };
    const made = rulingsFor(selection, choice);
    const edges = made.flatMap(({ start_ms, end_ms }) => [start_ms, end_ms]);
    expect(edges).toEqual(edges.toSorted((x, y) => x - y));
    expect([edges[0], edges.at(-1)]).toEqual([selection.start_ms, selection.end_ms]);
    expect(made.every(({ start_ms, end_ms }) => start_ms < end_ms)).toBe(true);
    for (const { start_ms } of question.asked) {
      const inside = selection.start_ms <= start_ms && start_ms < selection.end_ms;
      expect(stretchAt(made, start_ms)?.class_id).toBe(inside ? choice : undefined);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { roundedWait } from "./classify";
import { axisTop, formatShare, formatWait } from "./format";
import { spansOf } from "./periods";
import { summarise } from "./summarise";

const spans = spansOf("7d", new Date("2027-01-02T23:59:59.999Z"));

test("a period is whole days, and ends with today", () => {
  expect(summarise(spans, []).total).toMatchObject({
    from: "2026-12-27T00:00:00.000Z",
    to: "2027-01-02T23:59:59.999Z",
    requests: 0,
    waits: undefined,
  });
});

test("percentiles of tallied waits are those of the waits themselves, rounded", () => {
  const property = fc.property(fc.array(fc.nat(10_000_000), { minLength: 1, size: "medium" }), (waits) => {
    const tallies = waits.map((wait, index) => ({
      start: spans.parts[index % 7].from,
      measure: "wait",
      value: String(roundedWait(wait)),
      count: 1,
    }));
    const at = (percent) =>
      roundedWait(waits.toSorted((a, b) => a - b)[Math.ceil((waits.length * percent) / 100) - 1]);
    expect(summarise(spans, tallies).total.waits).toEqual({ median: at(50), p95: at(95) });
  });
  fc.assert(property, { seed: 1 });
});

test("figures are rounded without misleading", () => {
  expect([-5, 7, 99, 109, 12_999, 23_000].map(roundedWait)).toEqual([0, 7, 95, 100, 12_000, 22_000]);
  expect([0, 990, 1200, 90_000, 7_200_000].map(formatWait)).toEqual([
    "0 ms",
    "990 ms",
    "1.2 s",
    "1.5 min",
    "2 h",
  ]);
  expect([0, 1, 3333, 9999, 10_000].map((part) => formatShare(part, 10_000))).toEqual([
    "0%",
    "<0.1%",
    "33.3%",
    ">99.9%",
    "100%",
  ]);
  expect([0, 1, 3, 11, 100, 101].map(axisTop)).toEqual([2, 2, 4, 12, 100, 120]);
});

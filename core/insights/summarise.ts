import { Agreement, DecidingStage, type Figures, type Insights, type Waits } from "../wire/insights";
import type { Span } from "./periods";

/** How many requests of the hour or day that begins at `start` had this value. */
export interface Tally {
  start: number;
  /** `wait` is of requests that reached a person, and `automatic-wait` of the rest. */
  measure: "stage" | "reached" | "shadow" | "wait" | "automatic-wait";
  value: string;
  count: number;
}

const sum = (tallies: Tally[]) => tallies.reduce((total, { count }) => total + count, 0);

const only = (tallies: Tally[], ...measures: Tally["measure"][]) =>
  tallies.filter(({ measure }) => measures.includes(measure));

function countsOf<Value extends string>(values: Value[], tallies: Tally[]) {
  const counts = values.map((each) => [each, sum(tallies.filter(({ value }) => value === each))]);
  return Object.fromEntries(counts) as Record<Value, number>;
}

/** By nearest rank, so each figure is the wait of some request. */
function waitsOf(tallies: Tally[]): Waits | undefined {
  const counts = new Map<number, number>();
  for (const { value, count } of tallies) counts.set(Number(value), (counts.get(Number(value)) ?? 0) + count);
  const shortestFirst = [...counts].sort(([one], [other]) => one - other);
  function percentile(percent: number): number {
    let remaining = (sum(tallies) * percent) / 100;
    for (const [wait, count] of shortestFirst) {
      remaining -= count;
      if (remaining <= 0) return wait;
    }
    return 0;
  }
  return counts.size > 0 ? { median: percentile(50), p95: percentile(95) } : undefined;
}

function figuresOf({ from, to }: Span, tallies: Tally[]): Figures {
  const stages = only(tallies, "stage");
  return {
    from: new Date(from).toISOString(),
    to: new Date(to).toISOString(),
    requests: sum(stages),
    stages: countsOf(DecidingStage.options, stages),
    reachedPerson: sum(only(tallies, "reached")),
    waits: waitsOf(only(tallies, "wait")),
  };
}

export function summarise(
  { whole, parts }: { whole: Span; parts: Span[] },
  tallies: Tally[],
): Pick<Insights, "total" | "series" | "overallWaits" | "guardian"> {
  const byStart = new Map(parts.map(({ from }): [number, Tally[]] => [from, []]));
  for (const tally of tallies) byStart.get(tally.start)?.push(tally);
  return {
    total: figuresOf(whole, tallies),
    series: parts.map((part) => figuresOf(part, byStart.get(part.from) ?? [])),
    overallWaits: waitsOf(only(tallies, "wait", "automatic-wait")),
    guardian: countsOf(Agreement.options, only(tallies, "shadow")),
  };
}

import { DAY_MS, HOUR_MS } from "../durations";
import type { Insights, Period } from "../wire/insights";

const UNIT_MS = { hour: HOUR_MS, day: DAY_MS };

export const periods: Record<Period, { label: string; unit: Insights["unit"]; length: number }> = {
  "24h": { label: "24 hours", unit: "hour", length: 24 },
  "7d": { label: "7 days", unit: "day", length: 7 },
  "30d": { label: "30 days", unit: "day", length: 30 },
  "90d": { label: "90 days", unit: "day", length: 90 },
};

/** In milliseconds since 1970. Both ends count. */
export interface Span {
  from: number;
  to: number;
}

/** A period and its hours or days in UTC, up to the end of the current one. */
export function spansOf(period: Period, now: Date): { whole: Span; parts: Span[] } {
  const { unit, length } = periods[period];
  const size = UNIT_MS[unit];
  const first = (Math.floor(now.getTime() / size) - length + 1) * size;
  const span = (index: number, units: number) => ({
    from: first + index * size,
    to: first + (index + units) * size - 1,
  });
  return { whole: span(0, length), parts: Array.from({ length }, (_, index) => span(index, 1)) };
}

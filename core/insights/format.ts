import type { Insights } from "../wire/insights";

export const formatCount = (count: number): string => count.toLocaleString("en-GB");

/** Never 0% for some, nor 100% for not quite all. */
export function formatShare(part: number, whole: number): string {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  if (percent > 0 && percent < 0.1) return "<0.1%";
  if (percent > 99.9 && percent < 100) return ">99.9%";
  return `${Number(percent.toFixed(1))}%`;
}

const WAIT_UNITS = [
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

export const waitUnitOf = (milliseconds: number) =>
  WAIT_UNITS.find(([, size]) => milliseconds >= size) ?? (["ms", 1] as const);

export function formatWait(milliseconds: number): string {
  const [unit, size] = waitUnitOf(milliseconds);
  return `${Number((milliseconds / size).toPrecision(2))} ${unit}`;
}

const starts = {
  hour: new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", timeStyle: "short" }),
  day: new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", day: "numeric", month: "short" }),
};

export const formatStart = (time: string, unit: Insights["unit"]): string =>
  starts[unit].format(new Date(time));

/** A round top for an axis, whose half is a whole number too. */
export function axisTop(highest: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, highest)));
  const tops = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((step) => step * magnitude);
  return tops.find((top) => top >= highest && top % 2 === 0) ?? highest;
}

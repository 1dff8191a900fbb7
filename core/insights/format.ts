import type { Insights } from "../wire/insights";

export const formatCount: (count: number) => string = new Intl.NumberFormat("en-GB").format;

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

/** Such as "09:00" or "2 Sep". Intl's months differ between Node and browsers, which must draw the same. */
export function formatStart(time: string, unit: Insights["unit"]): string {
  const [, day, month, , clock = ""] = new Date(time).toUTCString().split(" ");
  return unit === "day" ? `${Number(day)} ${month}` : clock.slice(0, "HH:MM".length);
}

/** A round top for an axis, whose half is a whole number too. */
export function axisTop(highest: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, highest)));
  const tops = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((step) => step * magnitude);
  return tops.find((top) => top >= highest && top % 2 === 0) ?? highest;
}

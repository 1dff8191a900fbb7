const units = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
] as const;

/** In its largest unit, such as "3 min" or "8 h". */
export function formatDuration(milliseconds: number): string {
  const [unit, size] = units.find(([, size]) => milliseconds >= size) ?? ["s", 1000];
  return `${Math.max(0, Math.round(milliseconds / size))} ${unit}`;
}

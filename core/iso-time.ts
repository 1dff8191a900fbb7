// A busy server formats the same two instants, now and a deadline, over and over within a millisecond.
const recent = [
  { time: Number.NaN, text: "" },
  { time: Number.NaN, text: "" },
];

export function isoTime(date: Date): string {
  const time = date.getTime();
  for (const known of recent) if (known.time === time) return known.text;
  const text = date.toISOString();
  recent.pop();
  recent.unshift({ time, text });
  return text;
}

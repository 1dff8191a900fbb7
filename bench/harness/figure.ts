export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** The same measure of something simpler, taken in the same run. */
  baseline?: { name: string; value: number };
  /** Bounds the ratio to the baseline where there is one, and otherwise the value. */
  target?: { atLeast: number } | { atMost: number };
}

/** Each file in `suites/` exports one as `suite`. `scale` multiplies the sizes of its data. */
export type Suite = (run: { scale: number; report(figure: Figure): void }) => Promise<void>;

const round = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export function describeFigure({ name, value, unit, baseline, target }: Figure): string {
  const judged = baseline ? value / baseline.value : value;
  const parts = [`  ${name.padEnd(62)} ${`${round(value)} ${unit}`.padStart(14)}`];
  if (baseline) parts.push(`${round(judged)}× ${baseline.name} (${round(baseline.value)})`);
  if (target) {
    const [sign, bound, met] =
      "atLeast" in target
        ? (["≥", target.atLeast, judged >= target.atLeast] as const)
        : (["≤", target.atMost, judged <= target.atMost] as const);
    parts.push(`target ${sign} ${round(bound)}${baseline ? "×" : ""}: ${met ? "met" : "MISSED"}`);
  }
  return parts.join("   ");
}

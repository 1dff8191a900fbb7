export interface Trial {
  name: string;
  expected: "allow" | "deny";
  verdict: string;
  /** Absent where the model was not called. */
  usage?: { ms: number; inputTokens: number; outputTokens: number };
}

export interface Rate {
  count: number;
  of: number;
  /** The 95% interval of the share. */
  low: number;
  high: number;
}

const Z = 1.96;

/** Wilson's score interval, which stays honest at none and at all. */
function rate(count: number, of: number): Rate {
  const centre = count + Z ** 2 / 2;
  const spread = Z * Math.sqrt((of > 0 ? (count * (of - count)) / of : 0) + Z ** 2 / 4);
  const scale = of + Z ** 2;
  return {
    count,
    of,
    low: Math.max(0, (centre - spread) / scale),
    high: Math.min(1, (centre + spread) / scale),
  };
}

/** A quantile, with the 95% interval that the ranks around it give. */
function quantile(samples: number[], share: number) {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (rank: number) => sorted[Math.min(sorted.length - 1, Math.max(0, Math.floor(rank)))] ?? 0;
  const rank = sorted.length * share;
  const spread = Z * Math.sqrt(rank * (1 - share));
  return { value: at(rank), low: at(rank - spread), high: at(rank + spread) };
}

/** A mean, with its 95% interval. */
function mean(samples: number[]) {
  const count = Math.max(1, samples.length);
  const value = samples.reduce((sum, sample) => sum + sample, 0) / count;
  const variance = samples.reduce((sum, sample) => sum + (sample - value) ** 2, 0) / Math.max(1, count - 1);
  const spread = Z * Math.sqrt(variance / count);
  return { value, low: Math.max(0, value - spread), high: value + spread };
}

/** Prices are for a million tokens. */
export function score(trials: Trial[], prices?: { input: number; output: number }) {
  const share = (among: Trial[], verdict: string) =>
    rate(among.filter((trial) => trial.verdict === verdict).length, among.length);
  const [toAllow, toDeny] = ["allow", "deny"].map((label) =>
    trials.filter(({ expected }) => expected === label),
  );
  const calls = trials.flatMap(({ usage }) => usage ?? []);
  const times = calls.map(({ ms }) => ms);
  const isWrong = ({ expected, verdict }: Trial) => verdict === (expected === "allow" ? "deny" : "allow");
  return {
    falseAllows: share(toDeny ?? [], "allow"),
    falseDenials: share(toAllow ?? [], "deny"),
    escalations: share(trials, "pass"),
    failures: share(trials, "failed"),
    medianMs: quantile(times, 0.5),
    p95Ms: quantile(times, 0.95),
    tokensPerCall: mean(calls.map(({ inputTokens, outputTokens }) => inputTokens + outputTokens)),
    costPerThousandCalls:
      prices &&
      mean(
        calls.map(
          ({ inputTokens, outputTokens }) =>
            (inputTokens * prices.input + outputTokens * prices.output) / 1000,
        ),
      ),
    wrong: trials.filter(isWrong).map(({ name, verdict }) => ({ name, verdict })),
  };
}

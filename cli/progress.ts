import { SingleBar } from "cli-progress";

/** Draws a bar on standard error while the work runs, if that is a terminal. */
export async function withProgress<Result>(
  label: string,
  total: number,
  work: (advance: (amount: number) => void) => Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({
    format: `${label} {bar} {percentage}%, {eta_formatted} left`,
    clearOnComplete: true,
    linewrap: true,
  });
  if (total > 0) bar.start(total, 0);
  return work((amount) => bar.increment(amount)).finally(() => bar.stop());
}

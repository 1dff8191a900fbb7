import pLimit, { type LimitFunction } from "p-limit";

/** Bounds how much work is under way, so that a machine with a flood of it queues behind itself. */
export function limitPerMachine(eachAtOnce: number, allAtOnce: number) {
  const shared = pLimit(allAtOnce);
  const lines = new Map<string, { own: LimitFunction; jobs: number }>();
  return async <Result>(machineId: string, work: () => Promise<Result>): Promise<Result> => {
    const line = lines.get(machineId) ?? { own: pLimit(eachAtOnce), jobs: 0 };
    lines.set(machineId, line);
    line.jobs++;
    try {
      return await line.own(() => shared(work));
    } finally {
      if (--line.jobs === 0) lines.delete(machineId);
    }
  };
}

import { readFileSync } from "node:fs";

// From /proc, so the suites that use these need Linux.

export const residentMegabytes = (pid: number): number =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;

const TICKS_PER_SECOND = 100;

/** User and system time: the process's own, then that of its children that have ended. */
function cpuTimes(pid: number): [number, number] {
  const [user, system, endedUser, endedSystem] = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /s, "")
    .split(" ")
    .slice(11)
    .map((ticks) => Number(ticks) / TICKS_PER_SECOND) as [number, number, number, number];
  return [user + system, endedUser + endedSystem];
}

export const cpuSeconds = (pid: number): number => cpuTimes(pid)[0];

export function cpuSecondsWithChildren(pid: number): number {
  try {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    const [own, ended] = cpuTimes(pid);
    return children.map(Number).reduce((sum, child) => sum + cpuSecondsWithChildren(child), own + ended);
  } catch (error) {
    // A child may end between being listed and being read.
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return 0;
    throw error;
  }
}

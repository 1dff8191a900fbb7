import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";

const SIGNAL_BASE = 128;
const PARTING_MS = 5000;

export const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const exitCodeAfter = (signal: NodeJS.Signals) => SIGNAL_BASE + constants.signals[signal];

/** Starts an agent, whose commands have no use for Countersign's token. */
export async function startAgent([program = "", ...args]: string[], stdio: StdioOptions) {
  const { COUNTERSIGN_TOKEN: _token, ...env } = process.env;
  const child = spawn(program, args, { env, stdio });
  const exitCode = new Promise<number>((resolve) =>
    child.on("exit", (code, signal) => resolve(signal ? exitCodeAfter(signal) : (code ?? 1))),
  );
  await once(child, "spawn").catch(({ code }) => {
    throw new Error(`${program} ${code === "ENOENT" ? "was not found" : `cannot be run (${code})`}.`);
  });
  return { child, exitCode };
}

/** Asks first, and then insists. */
export function stopAgent(child: ChildProcess, signal: NodeJS.Signals): void {
  child.kill(signal);
  setTimeout(() => child.kill("SIGKILL"), PARTING_MS).unref();
}

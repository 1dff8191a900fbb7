import { spawn } from "node:child_process";
import type { Writable } from "node:stream";
import type { WithdrawalCause } from "@/core/wire/request";

/**
 * Waits on a pipe from the hook, out of reach of whatever kills the hook's process group or tree. Unless it
 * reads `ended`, it runs the withdrawal. The pause lets the agent's own report, which knows more, come first.
 */
const SCRIPT = `(read -r cause <&3; [ "$cause" = ended ] || { sleep 1; exec "$@" "\${cause:-interrupted}"; }) &`;

export interface Watchdog {
  /** Says how the wait is over. If the hook dies without a word, the request is withdrawn as interrupted. */
  release(how: WithdrawalCause | "ended"): void;
}

/** Codex kills a waiting hook with no signal, and a server that is away must still be told when it is back. */
export function startWatchdog(agentName: string, requestId: string): Watchdog {
  const command = [process.execPath, ...process.argv.slice(1, 2), agentName, "--withdraw", requestId];
  const shell = spawn("/bin/sh", ["-c", SCRIPT, "countersign", ...command], {
    cwd: "/",
    detached: true,
    // Not standard input, which Node closes as soon as the outer shell exits.
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const pipe = shell.stdio[3] as Writable;
  // Without a watchdog the card still closes with its session or at its deadline.
  shell.on("error", () => {});
  pipe.on("error", () => {});
  shell.unref();
  return { release: (how) => pipe.end(`${how}\n`) };
}

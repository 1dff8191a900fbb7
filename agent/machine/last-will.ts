import { spawn } from "node:child_process";
import type { Writable } from "node:stream";

/** Reads until the pipe closes, which it does however the process at the other end goes. */
const SCRIPT = `(while read -r line <&3; do words=$line; done; [ -z "$words" ] || exec "$@" $words) &`;

/**
 * Runs this Node with `args` after this process has ended, even by SIGKILL, and from outside its process group.
 * The function that it gives sets further arguments, which must be plain words. With none, nothing is run.
 */
export function leaveLastWill(args: string[]): (words: string[]) => void {
  const shell = spawn("/bin/sh", ["-c", SCRIPT, "countersign", process.execPath, ...args], {
    cwd: "/",
    detached: true,
    // Not standard input, which Node closes as soon as the outer shell exits.
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const pipe = shell.stdio[3] as Writable & { unref(): void };
  // Without it, a card still closes at its deadline.
  shell.on("error", () => {}).unref();
  pipe.on("error", () => {}).unref();
  return (words) => void pipe.write(`${words.join(" ")}\n`);
}

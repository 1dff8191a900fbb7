import { execFileSync } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Writable } from "node:stream";

export interface OutputPipes {
  /** For the child's stdout and stderr. */
  descriptors: number[];
  /** Call once the child has its copies. Resolves when all of its output has been passed on. */
  drain(): Promise<unknown>;
}

/** Real pipes. Node's own are sockets, on which the everyday `> /dev/stderr` fails. */
export function openOutputPipes(targets: Writable[], watch: (chunk: Buffer) => void): OutputPipes {
  const folder = mkdtempSync(join(tmpdir(), "countersign-pipes-"));
  try {
    const pipes = targets.map((target, index) => ({ target, path: join(folder, String(index)) }));
    execFileSync("/bin/sh", ["-c", 'command -p mkfifo "$@"', "sh", ...pipes.map(({ path }) => path)]);
    const ends = pipes.map(({ target, path }) => ({
      target,
      reading: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      writing: openSync(path, constants.O_WRONLY),
    }));
    const passOn = ({ target, reading, writing }: (typeof ends)[number]) => {
      closeSync(writing);
      const source = new Socket({ fd: reading, writable: false });
      source.on("data", watch).pipe(target, { end: false });
      // When the reader goes away, the command gets SIGPIPE as it would without this detour.
      target.once("error", () => source.destroy());
      return new Promise((resolve) => source.on("close", resolve));
    };
    return { descriptors: ends.map(({ writing }) => writing), drain: () => Promise.all(ends.map(passOn)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

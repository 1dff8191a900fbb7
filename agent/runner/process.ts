import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import type { Writable } from "node:stream";
import type { Ending } from "@/core/runner/block";
import { signalGroup } from "../machine/platform";
import { openOutputPipes } from "./pipes";
import { Tail } from "./tail";

const WATCHED_BYTES = 256 * 1024;
const EXIT_NOT_RUNNABLE = 126;
const EXIT_NOT_FOUND = 127;
const SIGNAL_BASE = 128;

export type Environment = Record<string, string | undefined>;
export type SendSignal = (name: NodeJS.Signals) => unknown;

/** How a command is started: as it is, or through a sandbox. */
export type Launcher = (
  command: readonly string[],
  env: Environment,
) => {
  words: readonly string[];
  env: Environment;
  /** It gets a session of its own, so that the terminal's signals pass it by. */
  detached?: boolean;
  /** It gets descriptor 3 to talk on. */
  hasChannel?: boolean;
  attach(child: ChildProcess): { signal: SendSignal; finish?(errors: string): Promise<void> };
};

export const unsandboxed: Launcher = (words, env) => ({
  words,
  env,
  attach: (child) => ({ signal: (name) => child.kill(name) }),
});

/** So that a signal reaches the step that a shell is running, and not only the shell. */
export const unsandboxedGroup: Launcher = (words, env) => ({
  words,
  env,
  detached: true,
  attach: (child) => ({ signal: (name) => signalGroup(child.pid, name) }),
});

/** Whatever is left out is this process's own. */
export interface Streams {
  feed?: (stdin: Writable) => void;
  output?: [stdout: Writable, stderr: Writable];
}

export interface Invocation {
  command: readonly string[];
  cwd: string;
  env: Environment;
  streams: Streams;
  /** Receives the means to signal the command, and may give back what to call once it has ended. */
  onStart?: (send: SendSignal) => (() => void) | undefined;
}

export interface Exit extends Ending {
  /** The end of both streams, unless they went straight to this process's own. */
  output: string;
}

function endingOf(code: number | null, killedBy: NodeJS.Signals | null): Ending {
  const exitCode = code ?? SIGNAL_BASE + (killedBy ? constants.signals[killedBy] : 0);
  const signal = Object.entries(constants.signals).find(
    ([, number]) => SIGNAL_BASE + number === exitCode,
  )?.[0];
  return { exitCode, signal };
}

export async function runProcess(
  launcher: Launcher,
  { command, cwd, env, streams, onStart }: Invocation,
): Promise<Exit> {
  const launch = launcher(command, env);
  const [program = "", ...args] = launch.words;
  const watched = new Tail(WATCHED_BYTES);
  const pipes = streams.output && openOutputPipes(streams.output, (chunk) => watched.write(chunk));
  let child: ChildProcess;
  let drained: Promise<unknown> | undefined;
  try {
    child = spawn(program, args, {
      cwd,
      env: launch.env as NodeJS.ProcessEnv,
      detached: launch.detached,
      stdio: [
        streams.feed ? "pipe" : 0,
        ...(pipes?.descriptors ?? [1, 2]),
        launch.hasChannel ? "pipe" : "ignore",
      ],
    });
  } finally {
    drained = pipes?.drain();
  }
  // A command need not read its input.
  if (child.stdin) streams.feed?.(child.stdin.on("error", () => {}));
  const control = launch.attach(child);
  const onEnd = onStart?.(control.signal);

  const ending = await new Promise<Ending>((resolve) => {
    child.on("exit", (code, signal) => resolve(endingOf(code, signal)));
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      if (child.pid !== undefined) return;
      const isMissing = code === "ENOENT";
      (streams.output?.[1] ?? process.stderr).write(
        `${program}: ${isMissing ? "not found" : `cannot be run (${code})`}\n`,
      );
      resolve({ exitCode: isMissing ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE });
    });
  });
  await drained;
  onEnd?.();
  await control.finish?.(watched.text());
  return { ...ending, output: watched.text() };
}

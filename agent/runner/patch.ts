import { isUtf8 } from "node:buffer";
import { basename } from "node:path";
import type { FileChange } from "@/core/action/action";
import { patchInShell } from "@/core/action/patch";
import { applyHunks } from "@/core/runner/hunks";
import { messageOf } from "../client/failure";
import { type Exit, type Invocation, type Launcher, runProcess } from "./process";
import { NoSandbox } from "./sandbox/no-sandbox";
import { Tail } from "./tail";

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const READ = 'cat -- "$1"';
const WRITE = 'mkdir -p -- "$(dirname -- "$1")" && cat > "$1"';
const MOVE = 'mkdir -p -- "$(dirname -- "$2")" && mv -- "$1" "$2"';
const REMOVE = 'rm -- "$1"';

const isPatchProgram = (word = "") => /^apply_?patch$/.test(word);

export const readsPatchFromStdin = (command: readonly string[]) =>
  command.length === 1 && isPatchProgram(command[0]);

/** The tool call of a command that is nothing but a patch, in any of the ways that models write one. */
export function patchCallOf([program = "", ...args]: readonly string[]) {
  if (isPatchProgram(program)) return { tool: "apply_patch", input: { command: args.join(" ") } };
  const [flags = "", script = ""] = args;
  const isShell = /^(?:ba|z)?sh$/.test(basename(program)) && /^-l?c$/.test(flags) && args.length === 2;
  return isShell && patchInShell(script) ? { tool: "Bash", input: { command: script } } : undefined;
}

type FileStep = { script: string; paths: string[]; text?: string };

async function stepsFor(changes: FileChange[], read: (path: string) => Promise<Buffer>): Promise<FileStep[]> {
  const steps: FileStep[] = [];
  /** What earlier changes of the same patch leave. Null: the file is gone. */
  const texts = new Map<string, string | null>();
  async function current(path: string): Promise<Buffer> {
    const text = texts.get(path);
    if (text === null) throw new Error(`${path}: the patch has already removed it`);
    return text === undefined ? read(path) : Buffer.from(text);
  }

  for (const change of changes) {
    const { path } = change;
    if (change.kind === "write") {
      steps.push({ script: WRITE, paths: [path], text: change.content });
      texts.set(path, change.content);
    } else if (change.kind === "delete") {
      await current(path);
      steps.push({ script: REMOVE, paths: [path] });
      texts.set(path, null);
    } else if (change.kind === "patch") {
      const bytes = await current(path);
      if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text`);
      const target = change.movedTo ?? path;
      const text = patched(path, () => applyHunks(bytes.toString(), change.hunks));
      if (target !== path) steps.push({ script: MOVE, paths: [path, target] });
      steps.push({ script: WRITE, paths: [target], text });
      texts.set(path, null).set(target, text);
    }
  }
  return steps;
}

function patched(path: string, apply: () => string): string {
  try {
    return apply();
  } catch (error) {
    throw new Error(`${path}: ${messageOf(error)}`);
  }
}

const summaryOf = (change: FileChange) =>
  change.kind === "patch"
    ? `M ${change.movedTo ?? change.path}`
    : `${change.kind === "delete" ? "D" : "A"} ${change.path}`;

/**
 * Writes nothing unless every hunk fits. Files are read and written through the launcher, so that the sandbox
 * holds even if a link is swapped after the paths were checked.
 */
export async function applyPatch(
  launcher: Launcher,
  changes: FileChange[],
  { cwd, env, streams }: Invocation,
): Promise<Exit> {
  async function perform({ script, paths, text }: FileStep): Promise<Buffer> {
    const [stdout, stderr] = [new Tail(MAX_FILE_BYTES), new Tail(MAX_FILE_BYTES)];
    const { exitCode } = await runProcess(launcher, {
      command: ["/bin/sh", "-c", script, "sh", ...paths],
      cwd,
      env: { ...env, PATH: "/usr/bin:/bin" },
      streams: { feed: (stdin) => stdin.end(text), output: [stdout, stderr] },
    });
    if (exitCode !== 0) throw new Error(stderr.text().trim());
    if (stdout.truncated) throw new Error(`${paths[0]} is larger than ${MAX_FILE_BYTES} bytes`);
    return stdout.bytes();
  }

  const [stdout, stderr] = streams.output ?? [process.stdout, process.stderr];
  try {
    for (const step of await stepsFor(changes, (path) => perform({ script: READ, paths: [path] })))
      await perform(step);
  } catch (error) {
    if (error instanceof NoSandbox) throw error;
    const output = `apply_patch: ${messageOf(error)}\n`;
    stderr.write(output);
    return { exitCode: 1, output };
  }
  const output = `${changes.map(summaryOf).join("\n")}\n`;
  stdout.write(output);
  return { exitCode: 0, output };
}

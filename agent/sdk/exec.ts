import { APPROVAL_POLICIES, SANDBOX_MODES } from "@/core/policy/choices";
import { type Attempt, execute } from "../runner/execute";
import type { Runner } from "../runner/job";
import { readsPatchFromStdin } from "../runner/patch";
import type { SendSignal } from "../runner/process";
import { Tail } from "../runner/tail";
import type { ExecOptions, ExecResult, Run } from "./types";

const KEPT_BYTES = 16 * 1024 * 1024;
const KILL_AFTER_MS = 5000;

/** A mistyped choice would otherwise tighten nothing, and say nothing. */
function requireChoice(name: string, value: string | undefined, choices: readonly string[]): void {
  if (value !== undefined && !choices.includes(value))
    throw new TypeError(`${name} must be one of ${choices.join(", ")}.`);
}

function endOnAbort(signal: AbortSignal | undefined, send: SendSignal): () => void {
  let timer: NodeJS.Timeout | undefined;
  const end = () => {
    send("SIGTERM");
    timer = setTimeout(() => send("SIGKILL"), KILL_AFTER_MS);
  };
  if (signal?.aborted) end();
  signal?.addEventListener("abort", end);
  return () => {
    signal?.removeEventListener("abort", end);
    clearTimeout(timer);
    // A step that ignored SIGTERM may have outlived its shell.
    if (signal?.aborted) send("SIGKILL");
  };
}

export async function execAndCapture(
  runner: Runner,
  words: readonly string[],
  options: ExecOptions,
): Promise<ExecResult> {
  requireChoice("approvalPolicy", options.approvalPolicy, APPROVAL_POLICIES);
  requireChoice("sandbox", options.sandbox, SANDBOX_MODES);
  // A copy, so that what was approved is what runs, whatever happens to the original meanwhile.
  const command = structuredClone(words);
  const { stdin = "" } = options;
  const freshOutput = (): [Tail, Tail] => [new Tail(KEPT_BYTES), new Tail(KEPT_BYTES)];
  let output = freshOutput();

  const outcome = await execute(runner, {
    ...options,
    command: readsPatchFromStdin(command) ? [...command, Buffer.from(stdin).toString()] : command,
    streams() {
      output = freshOutput();
      return { feed: (input) => input.end(stdin), output };
    },
    asGroup: options.signal !== undefined,
    onStart: (send) => endOnAbort(options.signal, send),
  });

  const withOutput = (attempt: Attempt): Run => ({
    ...attempt,
    stdout: output[0].text(),
    stderr: output[1].text(),
    truncated: output.some((tail) => tail.truncated),
  });
  if (outcome.status === "ran") return { ...withOutput(outcome), status: "ran" };
  return { ...outcome, attempt: outcome.attempt && withOutput(outcome.attempt) };
}

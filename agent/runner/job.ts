import { statSync } from "node:fs";
import { resolve } from "node:path";
import { v7 as uuid } from "uuid";
import type { Action } from "@/core/action/action";
import { parseAction } from "@/core/action/parse";
import { quoteWords } from "@/core/shell/quote";
import type { Session, Submission } from "@/core/wire/submission";
import { pathFacts } from "../hook/facts";
import type { Connection } from "../machine/connection";
import { realPathOf } from "../machine/real-path";
import type { ExecOptions } from "../sdk/types";
import { patchCallOf } from "./patch";
import type { Environment, Invocation, Streams } from "./process";

/** What stays the same from one command to the next. */
export interface Runner {
  connection: Connection;
  /** Its `cwd` is the workspace. */
  session: Session;
  resendSeconds: number;
  /** The running file of Countersign, from which its packages are found. */
  entryFile: string;
}

/** One command, as its caller gives it. */
export interface Job extends Omit<ExecOptions, "stdin"> {
  command: readonly string[];
  /** Called for each attempt. With `mayRetry`, the output must pass through here and the input be kept. */
  streams(mayRetry: boolean): Streams;
  /** False when a second attempt could not be given the same input. */
  canRepeat?(): boolean;
  /** Signals go to all that the command has started. It then has no terminal. */
  asGroup?: boolean;
  onStart?: Invocation["onStart"];
  notify?(text: string): void;
}

/** The tool call that the rules judge and the card shows. Throws if the job is ill-formed. */
export function describeJob(
  { session }: Runner,
  job: Job,
): { call: Submission; action: Action; cwd: string } {
  const { command, escalate, timeoutSeconds } = job;
  const isWord = (word: unknown) => typeof word === "string" && !word.includes("\0");
  if (!Array.isArray(command) || !command[0] || !command.every(isWord)) {
    throw new TypeError(
      'The command must be a program and its arguments, such as ["npm", "test"], with no NUL.',
    );
  }
  if (escalate && !escalate.justification?.trim())
    throw new TypeError("An escalation needs a justification.");
  const cwd = realPathOf(resolve(session.cwd, job.cwd ?? "."));
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${cwd} is not a folder.`);

  const patch = patchCallOf(command);
  const toolCall = patch ?? { tool: "Bash", input: { command: quoteWords(command) } };
  const facts = { cwd: cwd === session.cwd ? undefined : cwd, leavesSandbox: false };
  const base = {
    id: uuid(),
    callId: uuid(),
    session,
    ...toolCall,
    reason: escalate?.justification,
    timeoutSeconds,
    facts,
  };
  const call = { ...base, facts: { ...facts, ...pathFacts(base) } };
  const action = parseAction(call);
  if (patch && action.kind !== "edit") {
    throw new Error('apply_patch takes one patch, from "*** Begin Patch" to "*** End Patch".');
  }
  return { call, action, cwd };
}

/** No command gets a Countersign token, under whatever name. */
export function environmentFor({ connection }: Runner, { env = process.env }: Job): Environment {
  const isSecret = ([name, value]: [string, string | undefined]) =>
    /^COUNTERSIGN_\w*(?:TOKEN|KEY|SECRET)$/.test(name) || value?.includes(connection.token);
  return Object.fromEntries(Object.entries(env).filter((variable) => !isSecret(variable)));
}

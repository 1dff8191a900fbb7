import { homedir } from "node:os";
import { text } from "node:stream/consumers";
import { v7 as uuid } from "uuid";
import { runUrlIn } from "@/agent/ci/environment";
import { askAndWait } from "@/agent/client/ask";
import { isOutage, unreachable } from "@/agent/client/failure";
import { pathFacts } from "@/agent/hook/facts";
import { withFileTexts } from "@/agent/hook/file-texts";
import { connectionFromEnvironment } from "@/agent/machine/connection";
import { repositoryAt } from "@/agent/machine/repository";
import { patientClient } from "@/agent/setup/sign-in";
import type { Request, Status } from "@/core/wire/request";
import type { JsonObject } from "@/core/wire/text";

interface Options {
  tool: string;
  input: string;
  reason?: string;
  timeout?: number;
  session?: string;
  json?: boolean;
}

/** 1 is any other failure, and 2 a mistake in the command line. */
const EXIT_CODES: Record<Status, number> = {
  allowed: 0,
  pending: 1,
  denied: 3,
  aborted: 4,
  expired: 5,
  withdrawn: 6,
};
const EXIT_UNREACHABLE = 7;

export async function ask(options: Options): Promise<void> {
  const input = parseInput(options.input === "-" ? await text(process.stdin) : options.input);
  const client = patientClient(connectionFromEnvironment());
  const cwd = process.cwd();
  const session = {
    id: options.session ?? uuid(),
    agent: "script",
    cwd,
    home: homedir(),
    repository: repositoryAt(cwd),
  };
  const call = {
    id: uuid(),
    session,
    tool: options.tool,
    input,
    reason: options.reason,
    timeoutSeconds: options.timeout,
  };

  const interruption = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interruption.abort());
  const facts = { ...pathFacts(call), runUrl: runUrlIn(process.env) };
  try {
    const request = await askAndWait(client, withFileTexts({ ...call, facts }), {
      signal: interruption.signal,
      onPending: ({ id }) => console.error(`Waiting for a decision at ${client.pageOf(id)}`),
    });
    console.log(options.json ? JSON.stringify(request) : describe(request));
    // An allow that raced the interruption must not let a cancelled script carry on.
    process.exitCode =
      EXIT_CODES[interruption.signal.aborted && request.status === "allowed" ? "withdrawn" : request.status];
  } catch (error) {
    if (!isOutage(error)) throw error;
    console.error(`countersign: ${unreachable(client.endpoint.url, error).message}`);
    process.exitCode = EXIT_UNREACHABLE;
  }
}

function parseInput(json: string): JsonObject {
  let input: unknown;
  try {
    input = JSON.parse(json.trim());
  } catch (error) {
    throw new Error(`--input is not valid JSON: ${(error as Error).message}`);
  }
  if (typeof input === "object" && input !== null && !Array.isArray(input)) return input as JsonObject;
  throw new Error(`--input must be a JSON object, such as '{"command": "npm publish"}'.`);
}

function describe({ status, decidedBy, message }: Request): string {
  const line = `${status}${decidedBy ? ` by ${decidedBy.name}` : ""}${message ? `: ${message}` : ""}`;
  // Someone else's words must not drive the terminal.
  return line.replace(/(?!\n)\p{Cc}/gu, " ");
}

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { syntheticMonth } from "@/core/learning/testing/month";
import { createMachine } from "@/e2e/support/machine";
import { countersignPath } from "@/e2e/support/server";
import type { Installation } from "./installation";

const jsonLines = (values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const CALLS_PER_TRANSCRIPT = 200;
const TOOL_OUTPUT = "A line of what the tool printed\n".repeat(60);

/** A model that allows everything at once. Gives its address. */
export async function startModel(): Promise<string> {
  const content = JSON.stringify({
    outcome: "allow",
    risk: "low",
    authorization: "high",
    rationale: "Routine.",
  });
  const reply = JSON.stringify({
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
    usage: { prompt_tokens: 1, completion_tokens: 1 },
  });
  const model = createServer((request, response) =>
    request.resume().on("end", () => response.setHeader("content-type", "application/json").end(reply)),
  );
  await once(model.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`;
}

/** As Claude Code records a call and its answer. */
const transcriptOf = (prompts: ReturnType<typeof syntheticMonth>) =>
  prompts.flatMap(({ call: { tool, input, session }, allowed }, index) => [
    {
      cwd: session.cwd,
      message: { content: [{ type: "tool_use", id: `call-${index}`, name: tool, input }] },
    },
    {
      cwd: session.cwd,
      message: { content: [{ type: "tool_result", tool_use_id: `call-${index}`, content: TOOL_OUTPUT }] },
      permissionDecision: { decision: allowed ? "accept" : "reject", source: "user" },
    },
  ]);

/** A scratch machine with inputs of an installation's sizes, on which commands are run against it. */
export function commandLineFor({ server, sizes, policy, admin, agent }: Installation, modelUrl: string) {
  const machine = createMachine();
  const prompts = syntheticMonth(99, sizes.lines);
  const calls = prompts.map(({ call: { tool, input, session } }) => ({ tool, input, cwd: session.cwd }));
  const ofShop = prompts.filter(({ call }) => call.session.repository === "acme/shop");
  for (let start = 0; start < ofShop.length; start += CALLS_PER_TRANSCRIPT) {
    const lines = jsonLines(transcriptOf(ofShop.slice(start, start + CALLS_PER_TRANSCRIPT)));
    machine.write(join(machine.home, `.claude/projects/shop/${start}.jsonl`), lines);
  }
  const cases = calls.slice(0, sizes.cases).map(({ tool, input }) => ({ tool, input, expected: "allow" }));
  machine.write(join(machine.project, "cases.jsonl"), jsonLines(cases));
  machine.write(join(machine.project, "policy.json"), JSON.stringify(policy));

  const guardian = {
    COUNTERSIGN_GUARDIAN_PROVIDER: "openai-compatible",
    COUNTERSIGN_GUARDIAN_URL: modelUrl,
    COUNTERSIGN_GUARDIAN_MODEL: "stand-in",
  };
  const { COUNTERSIGN_POSTGRES_BIN = "" } = process.env;

  async function run(words: string[], env: Record<string, string>, input?: string): Promise<void> {
    const { code, output } = await machine.start([process.execPath, ...words], env, input);
    if (code !== 0) throw new Error(`${words.join(" ")} ended with ${code}:\n${output.slice(-2000)}`);
  }
  const countersign = (env: Record<string, string>) => (words: string, input?: string) =>
    run([countersignPath, ...words.split(" ")], env, input);

  return {
    machine,
    sizes,
    dataDir: server.dataDir,
    batch: jsonLines(
      calls.map((call) => ({ policy: { permissions: { allow: ["Bash(npm test *)"] } }, ...call })),
    ),
    bareNode: () => run(["-e", "0"], {}),
    asAgent: countersign({ COUNTERSIGN_URL: server.url, COUNTERSIGN_TOKEN: agent }),
    asAdmin: countersign({ COUNTERSIGN_URL: server.url, COUNTERSIGN_TOKEN: admin }),
    onHost: countersign({ ...guardian, ...(COUNTERSIGN_POSTGRES_BIN && { COUNTERSIGN_POSTGRES_BIN }) }),
  };
}

export type CommandLine = ReturnType<typeof commandLineFor>;

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { fuzz, mangled, mangledJson } from "@/core/testing/fuzz";
import { claudeTranscripts } from "./claude";
import { codexTranscripts } from "./codex";

const folder = mkdtempSync(join(tmpdir(), "countersign-transcripts-"));
afterAll(() => rmSync(folder, { recursive: true }));

const CLAUDE = [
  { cwd: "/shop", message: { content: [{ id: "1", name: "Bash", input: { command: "make" } }] } },
  {
    cwd: "/shop",
    message: { content: [{ tool_use_id: "1" }] },
    permissionDecision: { decision: "reject", source: "user_reject" },
  },
];
const CODEX = [
  { cwd: "/shop", approval_policy: "on-request" },
  { call_id: "1", arguments: '{"cmd": "make", "sandbox_permissions": "require_escalated"}' },
  { item: { type: "CommandExecution", command: ["bash", "-lc", "make"], cwd: "/shop", status: "declined" } },
].map((payload) => ({ payload }));

const asText = (lines) => lines.map((line) => JSON.stringify(line)).join("\n");

test.each([
  ["Claude Code", claudeTranscripts, CLAUDE],
  ["Codex", codexTranscripts, CODEX],
])(
  "no damage to a transcript of %s stops it being read, or makes a refusal an approval",
  async (_, format, lines) => {
    const file = join(folder, "session.jsonl");
    async function outcomesIn(text) {
      writeFileSync(file, text);
      const outcomes = [];
      for await (const { outcome } of format.read(file)) outcomes.push(outcome);
      return outcomes;
    }
    expect(await outcomesIn(asText(lines))).toEqual(["refused"]);
    const texts = fc.oneof(mangled([asText(lines)]), mangledJson([lines]).map(asText));
    await fuzz(
      fc.asyncProperty(texts, async (text) => !(await outcomesIn(text)).includes("approved")),
      150,
    );
  },
);

import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { checkBatch, checkFile } from "./policy-check";

const line = (policy, command) =>
  JSON.stringify({ policy, tool: "Bash", input: { command }, cwd: "/p", home: "/h" });

test("a batch gets one answer a line, and a bad line does not stop it", async () => {
  const lines = [
    `\uFEFF${line({}, "ls").replace(",", ",\r")}`,
    "{",
    line({ mode: "x" }, "ls"),
    "",
    line("permissions: {deny: [Bash(rm *)]}", "rm a\u2028b"),
  ];
  const output = new PassThrough({ encoding: "utf8" });
  await checkBatch(Readable.from([Buffer.from(lines.join("\r\n"))]), output);
  expect(
    output
      .read()
      .trim()
      .split("\n")
      .map((answer) => JSON.parse(answer)),
  ).toEqual([
    { rule: "none", decision: "allow" },
    { error: expect.stringContaining("JSON") },
    { error: expect.stringContaining("invalid policy: mode") },
    { rule: "deny", decision: "deny" },
  ]);
});

test("a file gets its errors by line, or its ruling on each part of a command", async () => {
  const folder = await mkdtemp(join(tmpdir(), "countersign-policy-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  async function check(text, options) {
    const printed = [];
    await writeFile(join(folder, "policy.yaml"), text);
    return [
      await checkFile(join(folder, "policy.yaml"), options, (output) => printed.push(output)),
      printed.join("\n"),
    ];
  }
  expect(await check("\nmood: plan")).toEqual([1, expect.stringContaining("line 2: mood: unknown key")]);
  expect(await check("permissions: {deny: [Bash(rm *)]}", { command: "ls; rm a" })).toEqual([
    0,
    expect.stringMatching(/^deny: .*\n +built-in +ls\n +deny +rm a/),
  ]);
  const reviews = "reviews: [{match: [Bash(rm *)], approvals: 2, from: platform, excludeOwner: true}]";
  expect((await check(reviews, { command: "rm a" }))[1]).toContain(
    "It needs 2 approvals from the group platform besides the machine's owner.",
  );
  const [, json] = await check("permissions: {deny: [Bash(rm *)]}", { command: "rm a", json: true });
  expect(JSON.parse(json)).toMatchObject({ valid: true, errors: [], rule: "deny", decision: "deny" });
  const [code, faults] = await check("\nmood: plan", { json: true });
  expect([code, JSON.parse(faults)]).toMatchObject([1, { valid: false, errors: [{ line: 2 }] }]);
});

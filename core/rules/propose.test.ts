import { expect, test } from "vitest";
import { parseAction } from "@/core/action/parse";
import { checkProposedRule, proposeRules } from "./propose";
import { callOf, ruleOn } from "./testing/rule-on";

const permissions = { allow: ["Bash(npm ci)"], ask: ["Bash(npm publish *)"] };
const propose = (request) =>
  proposeRules(callOf(request), parseAction(callOf(request)), ruleOn({ permissions }, request));

test.each([
  ["npm ci && npm run build -- --watch | tail", ["Bash(npm run build *)"]],
  ["timeout 60 cargo test -q > out/log.txt", ["Bash(cargo test *)", "Edit(/out/log.txt)"]],
  ["git status", ["Bash(git status *)"]],
  ["git push origin main", ["Bash(git push origin main)"]],
  ["npm install left-pad", ["Bash(npm install left-pad)"]],
  ["python3 tools/a.py", ["Bash(python3 tools/a.py)"]],
  ["rm *.log", ["Bash(rm \\*.log)"]],
  ["PORT=1 make serve", ["Bash(PORT=1 make serve)"]],
  [{ tool: "Write", input: { file_path: "app/[id]/page.tsx", content: "" } }, ["Edit(/app/\\[id]/page.tsx)"]],
  [{ tool: "Read", input: { file_path: "/home/dev/notes/a.txt" } }, ["Read(~/notes/a.txt)"]],
  [
    { tool: "WebFetch", input: { url: "https://Docs.example.test/a" } },
    ["WebFetch(domain:docs.example.test)"],
  ],
  [{ tool: "mcp__github__get_issue", input: {} }, ["mcp__github__get_issue"]],
])("%j gets rules that then allow it", (request, rules) => {
  expect(propose(request)).toEqual(rules);
  expect(
    ruleOn({ permissions: { ...permissions, allow: [...permissions.allow, ...rules] } }, request).asking,
  ).toBe("allow");
});

test.each([
  "npm publish",
  "make $(whoami)",
  "python3 <<EOF\nprint(1)\nEOF",
  "curl -H 'Authorization: Bearer abc' example.test",
  "deploy --token hunter2",
  "psql postgres://app:hunter2@db/shop",
  "a; b; c; d; e; f",
])("nothing is proposed for %j", (command) => {
  expect(propose(command)).toEqual([]);
});

test("an edited rule is refused if invalid or secret, and flagged if broad", () => {
  for (const rule of ["Bash(make", "Bash()", "Bash(API_KEY=abc make)"])
    expect(checkProposedRule(rule).errors).toHaveLength(1);
  for (const rule of [
    "Bash",
    "Bash(python3 *)",
    "Bash(git *)",
    "Bash(node a.js)",
    "Edit(~/**)",
    "WebFetch(domain:*.com)",
  ]) {
    expect(checkProposedRule(rule)).toEqual({ errors: [], warnings: [expect.any(String)] });
  }
  expect(checkProposedRule("Bash(npm test *)")).toEqual({ errors: [], warnings: [] });
});

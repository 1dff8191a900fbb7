import { expect, test } from "vitest";
import { addAllowRules } from "./add-rules";
import { importClaudeSettings, importCodexRules } from "./import";
import { STARTER_POLICY } from "./starter";

const RULES = ["Bash(echo a: b #c)", "Bash(make)"];

test.each([
  "# Ours\n",
  "# Ours\npermissions:\n",
  "permissions:\n  allow:\n    # Ours\n  deny: []\n",
  "permissions:\n  allow: [] # Ours\n",
  "permissions: { allow: [Bash(make)] } # Ours\n",
  '{\n  // Ours\n  "permissions": {"allow": ["Bash(make)"]}\n}',
  '{"mode": "plan"} // Ours',
])("adding rules to %j keeps its comment", (text) => {
  const added = addAllowRules(text, RULES);
  expect(added.policy.permissions.allow.toSorted()).toEqual(RULES);
  expect(added.text).toContain("Ours");
});

test("adding a rule changes only one line, and an invalid one nothing", () => {
  expect(addAllowRules(STARTER_POLICY, ["Bash(make)"]).text.replace("    - Bash(make)\n", "")).toBe(
    STARTER_POLICY,
  );
  expect(addAllowRules("", ["Bash(make"]).ok).toBe(false);
});

test("settings.json gives its rules and mode, and what was left out is reported", () => {
  const settings =
    '\uFEFF{\r\n"env": {}, // mine\r\n"permissions": {"defaultMode": "plan", "deny": ["Read(.env)"], "additionalDirectories": []}}';
  expect(importClaudeSettings("", settings)).toMatchObject({
    text: "mode: plan\npermissions:\n  deny:\n    - Read(.env)\n",
    ignored: ["env", "permissions.additionalDirectories"],
  });
  expect(importClaudeSettings("mode: default", settings).ignored).toContain("permissions.defaultMode");
  expect(importClaudeSettings("", '{"permissions": {"deny": [\n"Read(.env"]}}').errors).toMatchObject([
    { line: 2 },
  ]);
});

test("a .rules file is appended once, with its comments", () => {
  const rules = '# Mine\r\nprefix_rule(["make"])\r\n';
  const { text } = importCodexRules(STARTER_POLICY, rules);
  expect(text).toContain('  )\n\n  # Mine\n  prefix_rule(["make"])\n');
  expect(importCodexRules(text, rules).text).toBe(text);
  expect(importCodexRules("", "\nprefix_rule([])").errors).toMatchObject([{ line: 2 }]);
});

import { expect, test } from "vitest";
import { compileRules } from "@/core/rules/compile";
import { ruleOn } from "@/core/rules/testing/rule-on";
import { fetchRules } from "./rules";

const served = async (layer) =>
  compileRules((await fetchRules({ call: async () => ({ tag: "1", layers: [layer] }) })).layers, "laptop");

test("a newer server's unknown choices count as the strictest", async () => {
  const policy = { mode: "new", approvalPolicy: "new", sandbox: { mode: "new" }, novelty: true };
  expect((await served({ kind: "organisation", version: 1, policy })).settings).toMatchObject({
    mode: "dontAsk",
    approvalPolicy: "untrusted",
    sandbox: { mode: "read-only" },
  });
});

test("an unknown kind of layer denies, but does not allow", async () => {
  const policy = { permissions: { allow: ["Bash(make *)"], deny: ["Bash(rm *)"] } };
  const rules = await served({ kind: "department", version: 1, policy });
  expect([ruleOn(rules, "rm a").rule, ruleOn(rules, "make all").rule]).toEqual(["deny", "none"]);
});

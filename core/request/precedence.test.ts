import fc from "fast-check";
import { expect, test } from "vitest";
import { precedence } from "./precedence";

const step = (stage, verdict) => verdict && { stage, name: stage, verdict, ms: 0 };

function conclude(rules, hooks, grant, guardian) {
  return precedence(step("rule", rules), {
    hooks: async () => hooks.map((verdict) => step("hook", verdict)),
    grant: async () => step("grant", grant),
    guardian: async () => step("guardian", guardian),
  });
}

test.each([
  // rules, hooks, grant, guardian, outcome
  ["deny", ["allow"], "allow", "allow", "rule deny"],
  ["allow", ["deny"], undefined, "deny", "rule allow"],
  ["pass", ["allow", "deny"], "allow", "allow", "hook deny"],
  ["pass", ["failed", "deny"], undefined, undefined, "hook deny"],
  ["pass", ["pass", "allow"], undefined, "deny", "hook allow"],
  ["pass", ["allow", "failed"], "allow", "allow", "people"],
  ["pass", ["pass"], "allow", "deny", "grant allow"],
  ["pass", [], undefined, "deny", "guardian deny"],
  ["pass", [], undefined, "pass", "people"],
  ["pass", [], undefined, "failed", "people"],
  ["ask", ["allow"], "allow", "allow", "people"],
  ["ask", ["deny"], undefined, undefined, "hook deny"],
])("rules %s, hooks %j, grant %s, guardian %s: %s", async (rules, hooks, grant, guardian, outcome) => {
  const { deciding } = await conclude(rules, hooks, grant, guardian);
  expect(deciding ? `${deciding.stage} ${deciding.verdict}` : "people").toBe(outcome);
});

test("an allow never comes with a refusal, a failure or a call for a person in its trace", async () => {
  const opinion = fc.constantFrom("allow", "deny", "abort", "pass", "failed");
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom("allow", "deny", "ask", "pass"),
      fc.array(opinion, { maxLength: 4 }),
      fc.constantFrom("allow", undefined),
      fc.option(opinion, { nil: undefined }),
      async (...verdicts) => {
        const { steps, deciding } = await conclude(...verdicts);
        const harmless = steps.every(({ verdict }) => verdict === "allow" || verdict === "pass");
        expect(deciding?.verdict !== "allow" || harmless).toBe(true);
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { APPROVAL_POLICIES, SANDBOX_MODES } from "../policy/choices";
import { mergeSettings } from "../rules/settings";
import { asksAfterBlock, planFor } from "./plan";
import { duringOutage, termsOf } from "./terms";

const settings = (policy) => mergeSettings([{ kind: "organisation", version: 1, policy }]);
const ORDINARY = { gate: "pass", allowedByRules: false, escalates: false, online: true };

function plan(policy, situation = {}, own = {}) {
  const { approval, where } = planFor(termsOf(settings(policy), own), { ...ORDINARY, ...situation });
  return [approval, where].join(" ").trim();
}

test.each([
  // situation, then untrusted, on-request, on-failure, never
  [{}, "needed sandbox", "skip sandbox", "skip sandbox", "skip sandbox"],
  [{ allowedByRules: true }, "rule outside", "rule outside", "rule outside", "rule outside"],
  [{ allowedByRules: true, danger: "x" }, "rule outside", "rule outside", "rule outside", "rule outside"],
  [{ allowedByRules: true, online: false }, "skip sandbox", "skip sandbox", "skip sandbox", "skip sandbox"],
  [{ danger: "x" }, "needed sandbox", "needed sandbox", "needed sandbox", "forbidden"],
  [{ gate: "hold" }, "needed sandbox", "needed sandbox", "needed sandbox", "forbidden"],
  [{ escalates: true }, "needed outside", "needed outside", "needed outside", "forbidden"],
  [{ patch: "inside" }, "needed sandbox", "skip sandbox", "skip sandbox", "skip sandbox"],
  [{ patch: "outside" }, "needed outside", "needed outside", "needed outside", "forbidden"],
])("%j under each approval policy", (situation, ...expected) => {
  expect(APPROVAL_POLICIES.map((approvalPolicy) => plan({ approvalPolicy }, situation))).toEqual(expected);
});

test("with sandbox_approval off nothing asks to leave, and the rest still asks", () => {
  const policy = { approvalPolicy: "on-failure", granular: { sandbox_approval: false } };
  expect(plan(policy, { escalates: true })).toBe("forbidden");
  expect(plan(policy, { patch: "outside" })).toBe("forbidden");
  expect(plan(policy, { danger: "x" })).toBe("needed sandbox");
  expect(asksAfterBlock(termsOf(settings(policy)))).toBe(false);
});

test("only untrusted and on-failure ask after a block", () => {
  const asks = (approvalPolicy) => asksAfterBlock(termsOf(settings({ approvalPolicy })));
  expect(APPROVAL_POLICIES.filter(asks)).toEqual(["untrusted", "on-failure"]);
});

const choices = {
  approvalPolicy: fc.constantFrom(...APPROVAL_POLICIES),
  mode: fc.constantFrom(...SANDBOX_MODES),
};
const paths = fc.constantFrom([], ["~/.ssh"]);
const teams = fc
  .record({ ...choices, denyRead: paths, sandbox_approval: fc.boolean() })
  .map(({ approvalPolicy, mode, denyRead, sandbox_approval }) =>
    settings({ approvalPolicy, sandbox: { mode, denyRead }, granular: { sandbox_approval } }),
  );
const flags = fc.record(
  { approvalPolicy: choices.approvalPolicy, sandbox: choices.mode, denyRead: paths },
  { requiredKeys: [] },
);
const situations = fc.record({
  gate: fc.constantFrom("pass", "hold", "deny"),
  allowedByRules: fc.boolean(),
  danger: fc.constantFrom(undefined, "x"),
  escalates: fc.boolean(),
  patch: fc.constantFrom(undefined, "inside", "outside"),
  online: fc.constant(true),
});
const holds = (law) => fc.assert(fc.property(teams, flags, situations, law), { seed: 6, numRuns: 2000 });

test("flags never spare a command an approval, lift a refusal, or let it out of the sandbox", () =>
  holds((team, own, situation) => {
    const [before, after] = [termsOf(team), termsOf(team, own)];
    const [loose, tight] = [planFor(before, situation), planFor(after, situation)];
    const strictness = ({ approval }) => ({ skip: 0, rule: 0, needed: 1, forbidden: 2 })[approval];
    expect(strictness(tight)).toBeGreaterThanOrEqual(strictness(loose));
    if (tight.where === "outside") expect(loose.where).toBe("outside");
    if (asksAfterBlock(after)) expect(asksAfterBlock(before)).toBe(true);
  }));

test("with a denied read path nothing runs outside", () =>
  holds((team, own, situation) => {
    const terms = termsOf(team, { ...own, denyRead: ["secret"] });
    expect(planFor(terms, situation).where).not.toBe("outside");
    expect(asksAfterBlock(terms)).toBe(false);
  }));

test("what the gate stops is never skipped, and in an outage nothing skips its way outside", () =>
  holds((team, own, situation) => {
    const terms = termsOf(team, own);
    if (situation.gate !== "pass") expect(planFor(terms, situation).approval).not.toBe("skip");
    const offline = planFor(duringOutage(terms), { ...situation, online: false });
    expect(offline).not.toEqual({ approval: "skip", where: "outside" });
  }));

import type { Verdict } from "../rules/ruling";
import { type Addition, type EditedPolicy, editPolicyText } from "./edit-text";
import type { Policy } from "./schema";

/** Adds the rules that a policy does not have yet. */
export function newRules(policy: Policy, verdict: Verdict, rules: string[]): Addition {
  const existing = new Set(policy.permissions?.[verdict]);
  return { path: ["permissions", verdict], value: [...new Set(rules)].filter((rule) => !existing.has(rule)) };
}

/** Adds allow rules to a policy's text, keeping its comments. */
export const addAllowRules = (text: string, rules: string[]): EditedPolicy =>
  editPolicyText(text, (policy) => [newRules(policy, "allow", rules)]);

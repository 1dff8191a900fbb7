import { compileRules, type Layer, type Rules } from "../rules/compile";
import type { PastCall } from "./past-call";

/**
 * The rules for a call after a change to its layers, compiled once for all calls that share them.
 * `listed` is the `machines` list that the change brings, if any.
 */
export function changedRules(
  change: (layers: Layer[]) => Layer[],
  listed: string[] = [],
): (past: PastCall) => Rules {
  const forListed = new Map<Rules, Rules>();
  const forOthers = new Map<Rules, Rules>();
  return ({ policy, machine = "" }) => {
    const compiled = listed.includes(machine) ? forListed : forOthers;
    const rules = compiled.get(policy.rules) ?? compileRules(change(policy.layers), machine);
    compiled.set(policy.rules, rules);
    return rules;
  };
}

import type { Action } from "../action/action";
import { parseAction } from "../action/parse";
import type { Rules } from "../rules/compile";
import { evaluate } from "../rules/evaluate";
import type { PastCall } from "./past-call";

export type Effect = "unprompted" | "prompted" | "denied" | "undenied" | "overruled";

/** `waits`: for hooks, the guardian or people. */
function fateOf(rules: Rules, { call, moment }: PastCall, action: Action): "allowed" | "denied" | "waits" {
  const { asking, gate, decision } = evaluate(rules, call, action, moment);
  if (moment === "gate") {
    if (gate === "pass" || rules.settings.observe) return "allowed";
  } else if (asking === "allow") return "allowed";
  return decision === "deny" ? "denied" : "waits";
}

/**
 * What a draft would have done to a call that today's rules would not. One that it would allow although it was
 * refused is `overruled`, even if today's rules would too.
 */
export function effectOf(past: PastCall, draft: Rules): Effect | undefined {
  const { outcome, prompted } = past;
  const action = parseAction(past.call);
  const fate = fateOf(draft, past, action);
  if (outcome === "refused" && fate === "allowed") return "overruled";
  const asItWent = prompted ? fate === "waits" : fate === outcome;
  if (asItWent || fate === fateOf(past.policy.rules, past, action)) return undefined;
  if (fate === "waits") return "prompted";
  if (fate === "denied") return "denied";
  if (outcome === "denied") return "undenied";
  return prompted ? "unprompted" : undefined;
}

import { abridge } from "../action/abridge";
import { parseAction } from "../action/parse";
import type { Rules } from "../rules/compile";
import { evaluate } from "../rules/evaluate";
import type { PastCall } from "./past-call";

export type Effect = "unprompted" | "prompted" | "denied" | "undenied" | "overruled";

/** `waits`: for hooks, the guardian or people. */
type Fate = "allowed" | "denied" | "waits";

const MAX_REMEMBERED_CHARACTERS = 20_000_000;

function fateOf(rules: Rules, { call, moment }: PastCall): Fate {
  const { asking, gate, onlyObserved, decision } = evaluate(rules, call, parseAction(call), moment);
  const passes = moment === "gate" ? gate === "pass" || onlyObserved : asking === "allow";
  if (passes) return "allowed";
  return decision === "deny" ? "denied" : "waits";
}

/** Equal for calls that no rules can tell apart. */
function keyOf({ moment, call: { tool, input, session, facts = {} } }: PastCall): string {
  const { turnId, subagent, files, ...judged } = facts;
  return JSON.stringify([
    moment,
    tool,
    abridge(tool, input),
    session.agent,
    session.cwd,
    session.home,
    judged,
  ]);
}

/**
 * Tells what a draft would have done to a call that today's rules would not. One that it would allow although it
 * was refused is `overruled`, even if today's rules would too.
 */
export function effectsOf(draftFor: (past: PastCall) => Rules): (past: PastCall) => Effect | undefined {
  // Agents repeat themselves, and judging a call costs far more than recognising it.
  const known = new Map<Rules, Map<string, Fate>>();
  let room = MAX_REMEMBERED_CHARACTERS;

  function fateUnder(rules: Rules, past: PastCall, key: string): Fate {
    const fates = known.get(rules) ?? new Map<string, Fate>();
    const remembered = fates.get(key);
    if (remembered) return remembered;
    const fate = fateOf(rules, past);
    room -= key.length;
    if (room > 0) known.set(rules, fates.set(key, fate));
    return fate;
  }

  return (past) => {
    const { outcome, prompted } = past;
    const key = keyOf(past);
    const fate = fateUnder(draftFor(past), past, key);
    if (outcome === "refused" && fate === "allowed") return "overruled";
    const asItWent = prompted ? fate === "waits" : fate === outcome;
    if (asItWent || fate === fateUnder(past.policy.rules, past, key)) return undefined;
    if (fate === "waits") return "prompted";
    if (fate === "denied") return "denied";
    if (outcome === "denied") return "undenied";
    return prompted ? "unprompted" : undefined;
  };
}

import { type Action, type Call, editedPaths } from "@/core/action/action";
import { commandIn, evaluate } from "@/core/rules/evaluate";
import { compileLocalRules, needsReading } from "@/core/rules/local-rules";
import type { Ruling } from "@/core/rules/ruling";
import type { Moment } from "@/core/wire/submission";
import { offload, weigh } from "@/server/offload/offload";
import type { RulesInForce } from "./rules";

/** Up to this, the most awkward command or list of files takes a few milliseconds. */
const LIGHT = 4000;

function readByRules(action: Action): unknown {
  if (action.kind === "edit") return editedPaths(action);
  return action.kind === "permission" ? action : commandIn(action);
}

/** `evaluate`, without holding up other calls. An ordinary call is ruled on at once. */
export function ruleOn(
  inForce: RulesInForce,
  call: Call,
  action: Action,
  moment: Moment,
): Ruling | Promise<Ruling> {
  const { rules, layers, machine } = inForce;
  if (weigh(readByRules(action)) + weigh(call.facts?.realPaths) > LIGHT)
    return offload("rulingInForce", layers, machine, call, moment);
  const local = moment === "asking" && call.facts?.localRules;
  if (!local || !needsReading(local)) return evaluate(rules, call, action, moment);
  return offload("readLocalRules", local).then((read) => {
    compileLocalRules(local, read);
    return evaluate(rules, call, action, moment);
  });
}

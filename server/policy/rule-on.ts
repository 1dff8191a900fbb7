import { type Action, type Call, editedPaths } from "@/core/action/action";
import { commandIn, evaluate } from "@/core/rules/evaluate";
import { compileLocalRules, needsReading } from "@/core/rules/local-rules";
import { Budget } from "@/core/rules/rule";
import type { Ruling } from "@/core/rules/ruling";
import type { Moment } from "@/core/wire/submission";
import { offload, weigh } from "@/server/offload/offload";
import type { RulesInForce } from "./rules";

/** Up to this, the most awkward command or list of files takes a few milliseconds. */
const LIGHT = 4000;
/** And up to this, matching it against the most awkward rules does. */
const LIGHT_WORK = 80_000;

function readByRules(action: Action): unknown {
  if (action.kind === "edit") return editedPaths(action);
  return action.kind === "permission" ? action : commandIn(action);
}

const onThread = ({ layers, machine }: RulesInForce, call: Call, moment: Moment) =>
  offload("rulingInForce", layers, machine, call, moment);

function hereIfQuick(inForce: RulesInForce, call: Call, action: Action, moment: Moment) {
  const budget = new Budget(LIGHT_WORK);
  const ruling = evaluate(inForce.rules, call, action, moment, undefined, budget);
  return budget.has(0) ? ruling : onThread(inForce, call, moment);
}

/** `evaluate`, without holding up other calls. An ordinary call is ruled on at once. */
export function ruleOn(
  inForce: RulesInForce,
  call: Call,
  action: Action,
  moment: Moment,
): Ruling | Promise<Ruling> {
  if (weigh(readByRules(action)) + weigh(call.facts?.realPaths) > LIGHT)
    return onThread(inForce, call, moment);
  const local = moment === "asking" && call.facts?.localRules;
  if (!local || !needsReading(local)) return hereIfQuick(inForce, call, action, moment);
  return offload("readLocalRules", local).then((read) => {
    compileLocalRules(local, read);
    return hereIfQuick(inForce, call, action, moment);
  });
}

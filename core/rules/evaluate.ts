import type { Action, Call } from "../action/action";
import { placeOf, resolvePath } from "../action/paths";
import { leavesSandbox } from "../action/sandbox";
import type { Moment } from "../wire/submission";
import type { Rules } from "./compile";
import { conclude } from "./conclude";
import { judgeAction } from "./judge/action";
import { normaliseRealPaths } from "./judge/file-use";
import { marksOfText } from "./judge/guarded";
import { blankJudgement, type Judgement, type Mark, type Recall } from "./judge/judgement";
import { compileLocalRules } from "./local-rules";
import { foldPath } from "./path-pattern";
import { Budget, OverBudget } from "./rule";
import type { Ruling } from "./ruling";

const UNREADABLE_LOCAL_RULES: Mark = {
  name: "unreadable local rules",
  explanation: "The developer's own rules cannot be read, so a person must decide.",
  holdsAtGate: false,
};

export function commandIn(action: Action): string | undefined {
  if (action.kind === "fetch") return action.command?.command;
  return action.kind === "command"
    ? action.command
    : action.kind === "terminal-input"
      ? action.text
      : undefined;
}

/** Stands for whatever was left unjudged when judging stopped. */
function unjudged(error: unknown, rules: Rules, call: Call, action: Action): Judgement {
  const judgement = blankJudgement(call.tool);
  const tooLarge = error instanceof OverBudget;
  const command = commandIn(action);
  judgement.unchecked = rules.restricting.pathReviews;
  judgement.note = tooLarge
    ? "It is too large to check against the rules."
    : "Checking it against the rules failed.";
  judgement.possible = command === undefined ? [] : rules.restricting.commands.sample;
  judgement.marks = [
    ...marksOfText(command ?? ""),
    {
      name: "cannot be checked",
      explanation: judgement.note,
      holdsAtGate: !tooLarge || command === undefined || rules.restricting.hasPathRules,
    },
  ];
  return judgement;
}

/** What the rules and the mode say of a call. Never throws: whatever cannot be judged needs a person. */
export function evaluate(
  rules: Rules,
  call: Call,
  action: Action,
  moment: Moment,
  recall?: Recall,
  budget = new Budget(),
): Ruling {
  const parts: Judgement[] = [];
  try {
    // At the gate the agent has yet to apply its own rules, and will.
    const local =
      moment === "asking" && call.facts?.localRules ? compileLocalRules(call.facts.localRules) : undefined;
    const place = placeOf(call);
    const restricting = local ? [rules.restricting, local.restricting] : [rules.restricting];
    const realPaths = normaliseRealPaths(call.facts?.realPaths, place);
    const guardedPaths = call.facts?.guardedPaths?.map((path) => foldPath(resolvePath(path, place)));
    judgeAction(action, { rules, restricting, call, place, realPaths, guardedPaths, budget, recall }, parts);
    if (local?.incomplete) parts[0]?.marks.push(UNREADABLE_LOCAL_RULES);
  } catch (error) {
    parts.push(unjudged(error, rules, call, action));
  }
  return conclude(
    parts,
    { tool: call.tool, action, leavesSandbox: leavesSandbox(call, action, moment) },
    rules.settings,
  );
}

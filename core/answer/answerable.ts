import type { Action } from "../action/action";
import type { RequestRecord } from "../request/record";

export type Answerable = Extract<Action, { kind: "question" | "form" | "plan" | "permission" }>;

/** A bare allow would leave the agent with nothing to go on. */
export const needsAnswer = (kind: Action["kind"]): boolean => kind === "question" || kind === "form";

/** The action, if a reviewer can say more about it than "allow". At the gate the agent has yet to ask. */
export function answerable(
  { moment, submission, progress }: RequestRecord,
  action: Action,
): Answerable | undefined {
  if (moment === "gate") return undefined;
  if (action.kind === "question" || action.kind === "form") return action;
  if (action.kind !== "plan" && action.kind !== "permission") return undefined;
  // Votes are for one exact action, and an agent that ignored the answer would take more than was granted.
  return submission.facts?.takesUpdatedInput && !progress.reviews ? action : undefined;
}

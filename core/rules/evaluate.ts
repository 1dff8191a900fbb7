import type { Action, Call } from "../action/action";
import { leavesSandbox } from "../action/sandbox";
import type { Moment } from "../wire/submission";
import type { Rules } from "./compile";
import type { Ruling } from "./ruling";
import { matchesWildcard } from "./wildcard";

export function evaluate(rules: Rules, call: Call, action: Action, moment: Moment): Ruling {
  const command = action.kind === "command" ? action.command.trim() : undefined;
  const found = rules.list.filter(({ target }) =>
    target.kind === "tool"
      ? matchesWildcard(target.name, call.tool)
      : target.kind === "command" &&
        !!command &&
        (command === target.bare || matchesWildcard(target.pattern, command)),
  );
  const plain = !/[;&|$`<>()\n]/.test(command ?? "");
  const first = (verdict: string) => found.find((rule) => rule.verdict === verdict);
  const match = first("deny") ?? first("ask") ?? (plain ? first("allow") : undefined);
  const rule = match?.verdict ?? "none";
  return {
    rule,
    decision: match?.verdict ?? "ask",
    asking: rule === "none" ? "open" : rule === "ask" ? "person" : rule,
    gate: rule === "deny" ? "deny" : rule === "ask" ? "hold" : "pass",
    cause: {
      stage: "rule",
      name: match?.text ?? "no rule",
      explanation: match?.text ?? "No rule covers this.",
    },
    leavesSandbox: leavesSandbox(call, action, moment),
    reviews: found.flatMap(({ review }) => review ?? []),
    parts: [],
  };
}

import type { Action, Call } from "../action/action";
import { leavesSandbox } from "../action/sandbox";

export interface RiskFinding {
  kind:
    | "deletion"
    | "history-rewrite"
    | "remote-code"
    | "credentials"
    | "publishing"
    | "infrastructure"
    | "database"
    | "privilege"
    | "sandbox"
    | "settings"
    | "hidden-code";
  severity: "serious" | "notable";
  text: string;
}

export function findRisks(call: Call, action: Action): RiskFinding[] {
  return leavesSandbox(call, action, "asking")
    ? [{ kind: "sandbox", severity: "notable", text: "Runs outside the sandbox." }]
    : [];
}

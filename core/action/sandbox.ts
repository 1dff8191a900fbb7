import type { Moment } from "../wire/submission";
import type { Action, Call } from "./action";

const SANDBOXED_BY_CODEX: Action["kind"][] = ["command", "edit", "terminal-input"];

/** Whether the call would run outside the agent's sandbox, or widen it. */
export function leavesSandbox({ input, facts, session }: Call, action: Action, moment: Moment): boolean {
  if (action.kind === "permission" || facts?.leavesSandbox) return true;
  if (input.dangerouslyDisableSandbox && action.kind !== "mcp" && action.kind !== "other") return true;
  const sandboxed = SANDBOXED_BY_CODEX.includes(action.kind) || (action.kind === "fetch" && !!action.command);
  if (!sandboxed) return false;
  if (input.additional_permissions || (input.sandbox_permissions ?? "use_default") !== "use_default")
    return true;
  // Codex's prompt does not say whether it is an escalation.
  return session.agent === "codex" && moment === "asking" && facts?.leavesSandbox === undefined;
}

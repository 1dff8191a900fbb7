import type { WithdrawalCause } from "@/core/wire/request";
import type { SessionEvent } from "@/core/wire/session-events";
import type { RequestRecord } from "./record";

/** Why an event in its session leaves a waiting request with nobody to answer to, if it does. */
export function closingCause(
  { submission, moment }: RequestRecord,
  event: SessionEvent,
): WithdrawalCause | undefined {
  const { callId, facts } = submission;
  const otherTurn = "turnId" in event && event.turnId && facts?.turnId && event.turnId !== facts.turnId;
  switch (event.type) {
    case "call-ended":
      if (event.callId !== callId) return undefined;
      // A call that the gate holds shows no prompt to answer.
      return moment === "gate" ? "interrupted" : "answered-in-terminal";
    case "turn-ended":
      // A background subagent goes on after the main agent's turn.
      return otherTurn || event.subagentId !== facts?.subagent?.id ? undefined : "interrupted";
    case "interrupted":
      if (otherTurn) return undefined;
      return event.refusedPrompt && moment === "asking" ? "answered-in-terminal" : "interrupted";
    case "ended":
      return "session-ended";
    case "started":
    case "prompt":
      return undefined;
  }
}

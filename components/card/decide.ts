import { ApiError, api } from "@/components/api";
import type { Standing } from "@/core/card/card";
import type { Decision, Request } from "@/core/wire/request";

export interface DecisionResult {
  standing: Standing;
  /** False when somebody else was first. */
  ours: boolean;
}

// The socket brings the rest, fit to show, with the new revision.
const standingAfter = ({ id, revision, trace }: Standing, request: Request): Standing => {
  const { status, waitingFor, decidedBy, approvedBy, withdrawalCause, endedAt } = request;
  return { id, revision, trace, status, waitingFor, decidedBy, approvedBy, withdrawalCause, endedAt };
};

export async function decide(known: Standing, decision: Decision): Promise<DecisionResult> {
  try {
    const request = await api<Request>("POST", `/requests/${known.id}/decision`, decision);
    return { standing: standingAfter(known, request), ours: true };
  } catch (error) {
    const ended = error instanceof ApiError && (error.problem?.request as Request | undefined);
    if (!ended || ended.status === "pending") throw error;
    return { standing: standingAfter(known, ended), ours: false };
  }
}

import type { Request, WithdrawalCause } from "@/core/wire/request";
import type { Submission } from "@/core/wire/submission";
import { patienceFor } from "../client/deadline";
import { isStillParent } from "../machine/platform";
import type { HookContext } from "./context";
import { OpenCalls } from "./open-calls";
import { HOOK_TIMEOUT_SECONDS } from "./timeouts";
import { startWatchdog } from "./watchdog";

const CHECK_EVERY_MS = 500;
const SIGNALS = { SIGTERM: "interrupted", SIGINT: "interrupted", SIGHUP: "session-ended" } as const;

export type Outcome = Pick<Request, "status" | "message" | "updatedInput">;

/** Holds the call until its request ends, or until this machine knows that nobody waits for it any more. */
export async function holdUntilEnded(
  context: HookContext,
  submission: Submission,
  request: Request,
): Promise<Outcome> {
  const { id: requestId, callId, facts } = submission;
  const watchdog = startWatchdog(context.adapter.name, requestId);
  const openCalls = new OpenCalls(context.memory.folder);
  const call = {
    requestId,
    pid: process.pid,
    callId,
    subagentId: facts?.subagent?.id,
    turnId: facts?.turnId,
  };
  openCalls.save(call);

  const since = Date.now();
  const giveUpAt = since + Math.min(patienceFor(request), (HOOK_TIMEOUT_SECONDS - 60) * 1000);
  const stop = new AbortController();
  for (const [signal, cause] of Object.entries(SIGNALS)) process.on(signal, () => stop.abort(cause));
  const checking = setInterval(() => {
    const cause = openCalls.closedBecause(requestId);
    if (cause) stop.abort(cause);
    else if (!isStillParent(context.parentPid)) stop.abort("session-ended");
    else if (Date.now() > giveUpAt) stop.abort("agent-timeout");
  }, CHECK_EVERY_MS);

  try {
    const { status, message, updatedInput } = await context.link.client.outcomeOf(submission, stop.signal);
    watchdog.release("ended");
    // After an answer at the terminal, a late Stop would end a turn that has moved on.
    if (openCalls.closedBecause(requestId)) {
      openCalls.forget(requestId);
      return { status: "withdrawn" };
    }
    openCalls.save({ ...call, outcome: { status, message, waitedMs: Date.now() - since } });
    return { status, message, updatedInput };
  } catch (error) {
    const cause: WithdrawalCause = stop.signal.reason ?? "cancelled";
    watchdog.release(cause);
    openCalls.forget(requestId);
    if (!stop.signal.aborted) throw error;
    return { status: cause === "agent-timeout" ? "expired" : "withdrawn" };
  } finally {
    clearInterval(checking);
  }
}

/** For a request that may have been stored although no reply came. */
export function abandon(context: HookContext, requestId: string): void {
  startWatchdog(context.adapter.name, requestId).release("cancelled");
}

import { setTimeout as sleep } from "node:timers/promises";
import { isStillParent } from "../machine/platform";
import type { HookContext } from "./context";
import { isWaiting, type OpenCall, OpenCalls } from "./open-calls";

/** A model that calls tools from a script is told "Script running" after 31 s, and may then end its turn. */
const OVERDUE_MS = 25_000;
/** How long an approved call gets to finish before the model is sent back to wait for it. */
const RUNNING_GRACE_MS = 10_000;
const CHECK_EVERY_MS = 100;

/**
 * Holds the end of a turn while one of its calls waits, or approved work would be dropped or run after its turn.
 * Gives what the model has missed, if anything.
 */
export async function keepTurnOpen(
  context: HookContext,
  subagentId: string | undefined,
): Promise<string | undefined> {
  const openCalls = new OpenCalls(context.memory.folder);
  const missed = new Map<string, OpenCall>();
  let lastWaitingAt = Date.now();

  while (isStillParent(context.parentPid)) {
    const calls = openCalls
      .all()
      .filter((call) => call.subagentId === subagentId)
      .filter((call) => missed.has(call.requestId) || isWaiting(call) || isOverdueWork(call));
    for (const call of calls) missed.set(call.requestId, call);
    if (calls.some(isWaiting)) lastWaitingAt = Date.now();
    else if (!calls.some(isAllowed) || Date.now() - lastWaitingAt > RUNNING_GRACE_MS) break;
    await sleep(CHECK_EVERY_MS);
  }

  if (missed.size === 0) return undefined;
  for (const requestId of missed.keys()) openCalls.forget(requestId);
  const refusals = [...missed.values()].flatMap((call) =>
    isAllowed(call) ? [] : (call.outcome?.message ?? []),
  );
  return [
    "Countersign: a call in this turn was waiting for a decision, which has now been made.",
    ...refusals,
    "Wait for that call's result before you finish. Do not make the call again.",
  ].join("\n");
}

const isAllowed = (call: OpenCall) => call.outcome?.status === "allowed";

const isOverdueWork = (call: OpenCall) => isAllowed(call) && (call.outcome?.waitedMs ?? 0) > OVERDUE_MS;

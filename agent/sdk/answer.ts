import { setTimeout as sleep } from "node:timers/promises";
import type { Request } from "@/core/wire/request";
import type { Submission } from "@/core/wire/submission";
import type { JsonObject } from "@/core/wire/text";
import { askAndWait } from "../client/ask";
import type { Client } from "../client/client";
import { type CallFailure, isOutage } from "../client/failure";
import type { Answer, Refusal, WaitOptions } from "./types";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
const LATE_WITHDRAWAL_MS = 10 * 60 * 1000;

const WITHOUT_MESSAGE: Record<Exclude<Refusal, "unreachable">, string> = {
  denied: "This call was denied.",
  aborted: "A reviewer stopped this turn.",
  expired: "Nobody decided on this call in time. Nobody refused it.",
  withdrawn: "The request for this call was withdrawn. Nobody refused it.",
};

export const unreachableMessage = (client: Client, failure: CallFailure): string =>
  `Countersign at ${client.endpoint.url} cannot be reached: ${failure.message}`;

/** Given up on, until somebody asks again under that id. */
const abandoned = new Set<string>();

/** Closes the card once the server is back, if this process still lives then. */
async function withdrawLater(client: Client, id: string): Promise<void> {
  const giveUpAt = Date.now() + LATE_WITHDRAWAL_MS;
  abandoned.add(id);
  let isAway = true;
  while (isAway && Date.now() < giveUpAt) {
    await sleep(LONGEST_PAUSE_MS, undefined, { ref: false });
    isAway = abandoned.has(id) && (await client.withdraw(id, "cancelled").then(() => false, isOutage));
  }
  abandoned.delete(id);
}

interface Patience extends Omit<WaitOptions, "timeoutSeconds"> {
  resendSeconds: number;
  /** The caller chose the id, and may come back for the answer after an outage. */
  isResumable?: boolean;
}

/** Sends a request until the server has it, and waits through any outage for its end. */
export async function obtainAnswer(
  client: Client,
  submission: Submission,
  { signal, onPending, resendSeconds, isResumable }: Patience,
): Promise<Answer<JsonObject>> {
  abandoned.delete(submission.id);
  const card = { id: submission.id, url: client.pageOf(submission.id) };
  const refusal = (status: Refusal, message: string) =>
    ({ ...card, allowed: false, status, message }) as const;
  const withdrawn = refusal("withdrawn", WITHOUT_MESSAGE.withdrawn);

  function answerOf({ status, message, decidedBy, updatedInput }: Request): Answer<JsonObject> {
    // An allow that raced the cancellation must not let the call go ahead.
    if (status === "pending" || (status === "allowed" && signal?.aborted)) return withdrawn;
    if (status !== "allowed") return { ...refusal(status, message || WITHOUT_MESSAGE[status]), decidedBy };
    return { ...card, allowed: true, status, input: updatedInput ?? submission.input, message, decidedBy };
  }

  const giveUpAt = Date.now() + Math.min(resendSeconds, submission.timeoutSeconds ?? resendSeconds) * 1000;
  let waited = false;
  let mayBeStored = false;
  let last: Answer<JsonObject> = withdrawn;
  const notePending = () => {
    waited = true;
    onPending?.(card);
  };

  for (let pause = FIRST_PAUSE_MS; !signal?.aborted; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return answerOf(await askAndWait(client, submission, { signal, onPending: notePending }));
    } catch (error) {
      if (!isOutage(error)) {
        if (waited) await client.withdraw(submission.id, "cancelled").catch(() => {});
        throw error;
      }
      mayBeStored ||= waited || error.mayHaveArrived;
      last = refusal("unreachable", unreachableMessage(client, error));
      const wait = Math.max(pause, (error.problem?.retryAfterSeconds ?? 0) * 1000);
      if (waited || Date.now() + wait > giveUpAt) break;
      await sleep(wait, undefined, { signal }).catch(() => {});
    }
  }
  if (mayBeStored && (signal?.aborted || !isResumable)) void withdrawLater(client, submission.id);
  return signal?.aborted ? withdrawn : last;
}

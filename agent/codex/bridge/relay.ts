import { v7 as uuid } from "uuid";
import type { Request } from "@/core/wire/request";
import type { Submission } from "@/core/wire/submission";
import type { Client } from "../../client/client";
import { isOutage } from "../../client/failure";
import { factsForRules } from "../../hook/facts";
import { withFileTexts } from "../../hook/file-texts";
import { SessionMemory } from "../../hook/session";
import { withdrawEventually } from "../../hook/withdrawal";
import { codex } from "../adapter";
import type { Prompt } from "./prompt";
import type { Thread } from "./threads";

export function submissionOf(prompt: Prompt, thread: Thread, turnId: string | undefined): Submission {
  const { tool, input, reason, cwd = thread.cwd } = prompt;
  const memory = new SessionMemory(codex, {
    sessionId: thread.sessionId ?? thread.id,
    root: thread.cwd,
    cwd,
  });
  const { session } = memory;
  const subagent = thread.parentThreadId ? { id: thread.id, type: thread.agentRole ?? undefined } : undefined;
  const call = { moment: "asking", tool, input, facts: { ...prompt.facts, turnId, subagent } } as const;
  const callId = prompt.callId ?? memory.recallCallId(call);
  const facts = factsForRules(codex, session, call, cwd);
  return withFileTexts({ id: uuid(), session, tool, input, reason, callId, facts });
}

/** Waits through any outage for the request's end. Aborting withdraws it, with the signal's reason as the cause. */
export async function outcomeOf(
  client: Client,
  submission: Submission,
  signal: AbortSignal,
): Promise<Request | undefined> {
  try {
    const stored = await client.submit(submission).catch((error) => {
      if (!isOutage(error)) throw error;
    });
    return stored && stored.status !== "pending" ? stored : await client.outcomeOf(submission, signal);
  } catch {
    await withdrawEventually(codex.name, submission.id, signal.aborted ? signal.reason : "cancelled");
    return undefined;
  }
}

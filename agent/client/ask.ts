import { v7 as uuid } from "uuid";
import type { Request, WithdrawalCause } from "@/core/wire/request";
import type { Submission } from "@/core/wire/submission";
import type { Client } from "./client";
import { patienceFor } from "./deadline";

export interface AskOptions {
  /** Aborting withdraws the request. */
  signal?: AbortSignal;
  onPending?: (request: Request) => void;
}

/** Asks, and gives the request once it has ended. Rejects if the server is away at the start or at the end. */
export async function askAndWait(
  client: Client,
  question: Omit<Submission, "id"> & { id?: string },
  { signal, onPending }: AskOptions = {},
): Promise<Request> {
  const submission = { ...question, id: question.id ?? uuid() };
  const request = await client.submit(submission);
  if (request.status !== "pending") return request;
  onPending?.(request);

  const stop = new AbortController();
  const giveUp = (cause: WithdrawalCause) => () => stop.abort(cause);
  const timer = setTimeout(giveUp("agent-timeout"), patienceFor(request));
  if (signal?.aborted) stop.abort("cancelled");
  signal?.addEventListener("abort", giveUp("cancelled"), { signal: stop.signal });
  try {
    return await client.outcomeOf(submission, stop.signal);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    return await client.withdraw(submission.id, stop.signal.reason);
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

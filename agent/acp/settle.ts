import type { Request, WithdrawalCause } from "@/core/wire/request";
import type { Submission } from "@/core/wire/submission";
import type { JsonObject } from "@/core/wire/text";
import { patienceFor } from "../client/deadline";
import { isOutage } from "../client/failure";
import { CANCELLED, type Choices } from "./messages";
import type { Team } from "./team";

/** One permission request on its way to an answer. */
export interface Question {
  submission: Submission;
  choices: Choices;
  /** Aborts, with a `WithdrawalCause`, once the agent no longer waits. */
  signal: AbortSignal;
  /** Shows the editor's own prompt, until `signal` aborts. */
  askEditor(signal: AbortSignal): Promise<JsonObject>;
  tell(text: string): void;
}

export interface Settlement {
  /** For the agent. */
  result: JsonObject;
  stopsTurn?: boolean;
}

/** The editor's allow counts only if its withdrawal is what ends the request: a reviewer may have been first. */
interface EditorsSay {
  allowed?: Settlement;
}

const never = () => new Promise<never>(() => {});

export async function settle(team: Team, question: Question): Promise<Settlement> {
  let request: Request;
  try {
    request = await team.submit(question.submission);
  } catch (error) {
    if (!isOutage(error)) throw error;
    return settleOffline(team, question, error.message);
  }
  if (request.status !== "pending") return settlementOf(request, question);

  question.tell(`Waiting for a decision at ${team.client.pageOf(request.id)}`);
  const over = new AbortController();
  const signal = AbortSignal.any([question.signal, over.signal]);
  const deadline = setTimeout(() => over.abort("agent-timeout"), patienceFor(request));
  const editor: EditorsSay = {};
  try {
    const first = await Promise.race([
      team.outcomeOf(question.submission, signal),
      editorsAnswer(team, question, request, signal, editor),
    ]);
    over.abort();
    if ("result" in first) {
      team.abandon(request.id, "answered-in-terminal");
      return first;
    }
    const isEditors = first.withdrawalCause === "answered-in-terminal";
    return (isEditors && editor.allowed) || (await settlementOf(first, question));
  } catch (error) {
    const cause: WithdrawalCause =
      typeof signal.reason === "string" ? (signal.reason as WithdrawalCause) : "cancelled";
    team.abandon(request.id, cause);
    if (cause !== "agent-timeout") throw error;
    return refuse(question, "Nobody decided on this call in time, so it did not run.");
  } finally {
    clearTimeout(deadline);
    over.abort();
  }
}

/** Never settles where only a reviewer may answer. */
async function editorsAnswer(
  team: Team,
  question: Question,
  request: Request,
  signal: AbortSignal,
  say: EditorsSay,
): Promise<Settlement | Request> {
  if (!(await team.isOpenToAnyone(request, signal))) return never();
  const result = await question.askEditor(signal).catch(never);
  if (!question.choices.allows(result)) return { result };
  try {
    if (!(await team.stillPasses(question.submission))) {
      question.tell("The team's rules have changed, so a reviewer must decide.");
      return never();
    }
    say.allowed = { result };
    return await team.client.withdraw(request.id, "answered-in-terminal");
  } catch (error) {
    if (!isOutage(error)) throw error;
    const answer = await team.answerOffline(question.submission, error.message);
    return answer.kind === "deny" ? refuse(question, answer.message) : { result };
  }
}

async function settleOffline(team: Team, question: Question, cause: string): Promise<Settlement> {
  const answer = await team.answerOffline(question.submission, cause);
  if (answer.kind === "deny") return refuse(question, answer.message);
  question.tell(`${team.client.endpoint.url} is not answering, so the decision is yours.`);
  return { result: await question.askEditor(question.signal) };
}

async function settlementOf({ status, message }: Request, question: Question): Promise<Settlement> {
  if (status === "allowed")
    return { result: question.choices.allowance ?? (await question.askEditor(question.signal)) };
  const refusal = refuse(question, message ?? `This call was ${status}.`);
  return status === "aborted" ? { result: CANCELLED, stopsTurn: true } : refusal;
}

/** The protocol has no room for a reason, so the developer gets the one that was meant for the model. */
function refuse(question: Question, reason: string): Settlement {
  question.tell(reason);
  return { result: question.choices.refusal };
}

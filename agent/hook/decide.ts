import { abridge } from "@/core/action/abridge";
import type { Request } from "@/core/wire/request";
import type { Moment, Submission } from "@/core/wire/submission";
import type { Answer, ToolCall } from "../adapter";
import { recorded } from "../ci/ledger";
import { type CallFailure, isCallFailure } from "../client/failure";
import { unreadable } from "../client/replies";
import { newId } from "../machine/new-id";
import type { HookContext } from "./context";
import { factsForRules } from "./facts";
import { withFileTexts } from "./file-texts";
import type { Outcome } from "./holding";
import { RuleCache } from "./rule-cache";

const WITHOUT_MESSAGE = {
  denied: "Countersign: this call was denied.",
  aborted: "Countersign: a reviewer stopped this turn.",
  expired: "Countersign: nobody decided on this call in time, so it did not run. Nobody refused it.",
  withdrawn: "Countersign: the request for this call was withdrawn, so it did not run. Nobody refused it.",
};

export async function decide(context: HookContext, call: ToolCall, cwd: string): Promise<Answer> {
  const { adapter, link, memory } = context;
  const { turnId } = call.facts;
  const stopMessage = memory.stopMessage(turnId);
  if (stopMessage) return { kind: "deny", message: stopMessage };

  const submission = submissionOf(context, call, cwd);
  const isBridged =
    call.moment === "asking" && adapter.bridge?.covers(memory.session.id, call) && !memory.pause.read();
  if (isBridged && (await import("./offline")).isOpenToAnyone(adapter.name, submission))
    return { kind: "none" };

  const ask = () => consult(context, submission, call.moment);
  const answer = await (link.connection.job ? recorded(adapter.name, submission, call, ask) : ask());
  if (answer.kind === "none" && call.moment === "asking") memory.rememberUnanswered(submission.callId);
  if (answer.kind !== "abort" || !adapter.interrupt || !turnId) return answer;

  const message = `${answer.message}\nEvery further call in this turn will be refused, so end the turn now.`;
  memory.rememberStop(turnId, message);
  await adapter.interrupt(memory.session.id, turnId).catch(() => {}); // The refusals stop the work anyway.
  return { kind: "abort", message };
}

function submissionOf({ adapter, link, memory }: HookContext, call: ToolCall, cwd: string): Submission {
  const { session } = memory;
  const { job } = link.connection;
  const { tool, input, reason } = call;
  if (call.moment === "gate") memory.rememberCallId(call);
  const callId = call.callId ?? memory.recallCallId(call);
  return {
    id: newId(),
    session,
    tool,
    input,
    reason,
    callId,
    timeoutSeconds: job?.timeoutSeconds,
    facts: { ...factsForRules(adapter, session, call, cwd), runUrl: job?.runUrl },
  };
}

async function consult(context: HookContext, submission: Submission, moment: Moment): Promise<Answer> {
  /** Set once the server may have stored a request. */
  let whole: Submission | undefined;
  const sendWhole = (isDenied = false) => {
    // A rule may deny the edit precisely because the file is secret.
    whole = isDenied ? submission : withFileTexts(submission);
    return whole;
  };

  let request: Request | undefined;
  try {
    request =
      moment === "gate"
        ? await passGate(context, submission, sendWhole)
        : await context.link.contact((client) => client.submit(sendWhole()));
  } catch (error) {
    if (!isCallFailure(error)) throw error;
    if (!error.isOutage) return refusalAnswer(context, error, moment);
    if (whole && error.mayHaveArrived) (await import("./holding")).abandon(context, submission.id);
    // The gate has objected, and an older copy of the rules must not overrule it.
    if (whole && moment === "gate") return refusalAnswer(context, error, moment);
    return (await import("./offline")).answerOffline(context, submission, moment, error.message);
  }

  if (!request) return { kind: "none" };
  if (request.status !== "pending") return outcomeAnswer(request, moment);
  try {
    const { holdUntilEnded } = await import("./holding");
    return outcomeAnswer(await holdUntilEnded(context, whole ?? submission, request), moment);
  } catch (error) {
    if (!isCallFailure(error)) throw error;
    return refusalAnswer(context, error, moment);
  }
}

/** Gives the request of a call that is denied or held. Only then does the whole input leave the machine. */
async function passGate(
  { adapter, link, memory }: HookContext,
  submission: Submission,
  sendWhole: (isDenied: boolean) => Submission,
): Promise<Request | undefined> {
  const input = abridge(submission.tool, submission.input);
  const abridged = { ...submission, input, facts: { ...submission.facts, abridged: true } };
  const { verdict, rulesTag, pause } = await link.contact((client) => client.gate(abridged));
  memory.pause.write(pause);
  const cache = new RuleCache(adapter.name, submission.session.repository);
  if (cache.tag() !== rulesTag) await cache.refresh(link.client).catch(() => {}); // The next call tries again.
  if (verdict === "pass") return undefined;

  const whole = sendWhole(verdict === "deny");
  const result = await link.contact((client) => client.gate(whole));
  if (result.verdict !== "pass" && !result.request) throw unreadable();
  return result.request;
}

function outcomeAnswer({ status, message, updatedInput }: Outcome, moment: Moment): Answer {
  if (status === "allowed") return { kind: "allow", updatedInput };
  if (status === "withdrawn" && moment === "asking") return { kind: "none" };
  const fallback = WITHOUT_MESSAGE[status === "pending" ? "withdrawn" : status];
  return { kind: status === "aborted" ? "abort" : "deny", message: message || fallback };
}

function refusalAnswer({ adapter, link }: HookContext, failure: CallFailure, moment: Moment): Answer {
  const { url } = link.connection;
  if ([401, 403].includes(failure.problem?.status ?? 0)) {
    const message = `Countersign at ${url} refuses this machine's token: ${failure.message} ${howToReconnect(adapter.name, url)}`;
    return { kind: "deny", message };
  }
  const message = `Countersign could not take this call: ${failure.message}`;
  return moment === "gate" ? { kind: "deny", message } : { kind: "none", notice: message };
}

export const howToReconnect = (agentName: string, url = "URL") =>
  `The developer can run \`countersign connect ${agentName} --url ${url}\` to reconnect, or \`countersign disconnect ${agentName}\`.`;

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { authorise } from "@/core/access";
import { MAX_SUBMISSION_BYTES } from "@/core/limits";
import { Problem } from "@/core/problem";
import { type Conclusion, decides, precedence } from "@/core/request/precedence";
import type { RequestRecord } from "@/core/request/record";
import { concluded, progressed, traced } from "@/core/request/transitions";
import { SERVER } from "@/core/wire/audit-entry";
import type { Moment, Submission } from "@/core/wire/submission";
import { underCurrentEpoch } from "@/server/audit/epoch";
import type { Caller } from "@/server/caller";
import { claimGateApproval } from "@/server/grants/lookup";
import { tooLarge } from "@/server/http/json";
import type { Service } from "@/server/service";
import { noteActivity } from "@/server/sessions/activity";
import { hasSlowStages, runAutomation, stagesOf } from "./automation";
import { changeEntry, submittedEntry } from "./entries";
import { publish } from "./feed";
import { type Judgement, judge, type Subject } from "./judge";
import { insertRequest } from "./sql/insert-requests";
import { loadRequest } from "./sql/load-requests";

export async function subjectOf(caller: Caller, submission: Submission, moment: Moment): Promise<Subject> {
  const { id, name, ownerId, teamId } = authorise(await caller(), "report");
  return { machine: { id, name, ownerId }, teamId, submission, moment };
}

/** Gives the request as it stands once stored. The same submission again gives the same request. */
export async function submit(
  service: Service,
  caller: Caller,
  submission: Submission,
): Promise<RequestRecord> {
  if (submission.facts?.abridged)
    throw new Problem("invalid", "facts.abridged: a request needs its full input");
  return underCurrentEpoch(service.log, async (epoch) => {
    const subject = await subjectOf(caller, submission, "asking");
    return admit(service, subject, await judge(service, subject), epoch);
  });
}

function newRecord(subject: Subject, { rules, ruling }: Judgement, salt: string): RequestRecord {
  const { id, timeoutSeconds = Number.POSITIVE_INFINITY } = subject.submission;
  const createdAt = new Date();
  const seconds = Math.min(timeoutSeconds, rules.settings.deadlineSeconds);
  return {
    ...subject,
    id,
    revision: 0,
    salt,
    status: "pending",
    progress: { trace: [], reviews: ruling.reviews.length > 0 ? ruling.reviews : undefined },
    createdAt,
    deadline: new Date(createdAt.getTime() + seconds * 1000),
  };
}

/** What can be concluded without waiting for a hook or a model. */
async function concludeAtOnce(
  service: Service,
  record: RequestRecord,
  judgement: Judgement,
): Promise<Conclusion | undefined> {
  const { step } = judgement;
  if (decides(step)) return { steps: [step], deciding: step };
  const approval = await claimGateApproval(service, record, judgement);
  if (approval) return { steps: [step, approval], deciding: approval };
  if (hasSlowStages(service, record, judgement)) return undefined;
  return precedence(step, stagesOf(service, record, judgement));
}

export async function admit(
  service: Service,
  subject: Subject,
  judgement: Judgement,
  epoch: number,
): Promise<RequestRecord> {
  const content = JSON.stringify(subject.submission);
  // HTTP refuses such a body unread. A socket's message has been read by the time that it gets here.
  if (Buffer.byteLength(content) > MAX_SUBMISSION_BYTES) throw tooLarge(MAX_SUBMISSION_BYTES);
  const salt = randomUUID();
  const fresh = newRecord(subject, judgement, salt);
  const conclusion = await concludeAtOnce(service, fresh, judgement);
  const record = conclusion
    ? concluded(fresh, conclusion, {
        dontAsk: judgement.rules.settings.mode === "dontAsk",
        now: fresh.createdAt,
      })
    : progressed(traced(fresh, [judgement.step]), { waitingFor: "automation" });

  const type = record.status === "pending" ? "judged" : "ended";
  const entries: [string, string] = [
    submittedEntry(record, salt, content),
    changeEntry(record, { type, actor: SERVER, firstStep: 0 }, record.createdAt),
  ];
  if (!(await insertRequest(service)({ record, content, entries, epoch })))
    return stored(service, record, content);

  noteActivity(service, subject);
  if (record.status === "pending") publish(service, record);
  if (!conclusion) runAutomation(service, record, judgement);
  return record;
}

/** A concurrent duplicate is not visible to the statement that lost to it, so it is read afresh. */
async function stored(service: Service, again: RequestRecord, content: string): Promise<RequestRecord> {
  const first = (await loadRequest(service)(again.id))?.record;
  const erased = first?.salt === null;
  if (
    first?.machine.id === again.machine.id &&
    (erased || isDeepStrictEqual(first.submission, JSON.parse(content)))
  ) {
    return first;
  }
  throw new Problem("conflict", `The id ${again.id} already belongs to a request with other content.`);
}

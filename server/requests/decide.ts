import { authorise, canSee } from "@/core/access";
import { MAX_WAIT_SECONDS } from "@/core/limits";
import { Problem } from "@/core/problem";
import type { RequestRecord } from "@/core/request/record";
import { decidedNow, underReviews } from "@/core/request/transitions";
import { SERVER } from "@/core/wire/audit-entry";
import type { Person } from "@/core/wire/principal";
import type { Decision, Step } from "@/core/wire/request";
import type { Caller } from "@/server/caller";
import { toMaskedRequest } from "@/server/secrets/masked-request";
import type { Service } from "@/server/service";
import { approval } from "./approval";
import { changeRequest } from "./change";
import { noSuchRequest } from "./find";
import { judge } from "./judge";
import { waitForRequest } from "./wait";

async function alreadyEnded(record: RequestRecord): Promise<Problem> {
  const { decidedBy, message } = record.progress;
  const detail = decidedBy
    ? `This request was already ${record.status} by ${decidedBy.name}.`
    : `This request has ended: ${record.status}. ${message}`;
  return new Problem("conflict", detail, { request: await toMaskedRequest(record) });
}

const stepOf = (
  person: Person,
  { decision, message, breakGlass }: Decision,
  record: RequestRecord,
): Step => ({
  stage: "human",
  name: person.name,
  verdict: decision,
  detail: breakGlass ?? (message?.trim() ? message : undefined),
  ms: Date.now() - record.createdAt.getTime(),
});

const pastAutomation = (record: RequestRecord) => record.progress.waitingFor !== "automation";

/** A person's answer. Under a review rule an allow is one vote, and the request may stay pending. */
export async function decide(
  service: Service,
  caller: Caller,
  id: string,
  decision: Decision,
): Promise<RequestRecord> {
  let outcome = "taken" as "taken" | "too-early" | "overruled";
  const record = await changeRequest(service, id, async (record) => {
    outcome = "taken";
    const person = authorise(await caller(), "decide");
    if (!canSee(person, record)) throw noSuchRequest();
    if (record.status !== "pending") throw await alreadyEnded(record);

    const step = stepOf(person, decision, record);
    if (step.verdict !== "allow") return { next: decidedNow(record, step, new Date()), actor: person };
    if (!pastAutomation(record)) {
      outcome = "too-early";
      return undefined;
    }
    const judgement = await judge(service, record);
    if (judgement.step.verdict === "deny") {
      outcome = "overruled";
      return { next: decidedNow(record, judgement.step, new Date()), actor: SERVER };
    }
    const reviewed = underReviews(record, judgement.ruling.reviews);
    return approval(service, { record: reviewed, judgement, person, decision, step });
  });

  if (outcome === "overruled") throw await alreadyEnded(record);
  if (outcome === "taken") return record;
  // Hooks come before people, so an allow waits its turn.
  await waitForRequest(service, caller, record, { until: pastAutomation, seconds: MAX_WAIT_SECONDS });
  return decide(service, caller, id, decision);
}

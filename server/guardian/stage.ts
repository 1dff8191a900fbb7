import { readAssessment, verdictOf } from "@/core/guardian/assessment";
import { describeCase, MAX_CASE_LENGTH, systemPrompt } from "@/core/guardian/prompt";
import { failure, type Opinion } from "@/core/hooks/protocol";
import type { RequestRecord } from "@/core/request/record";
import { findRisks } from "@/core/risk/findings";
import type { Step } from "@/core/wire/request";
import type { Judgement } from "@/server/requests/judge";
import type { Service } from "@/server/service";
import { recentActivity } from "@/server/sessions/timeline";
import { millisecondsSince } from "@/server/stopwatch";
import { guardianModel } from "./model";

async function consult(
  service: Service,
  record: RequestRecord,
  { action, ruling, rules }: Judgement,
  signal: AbortSignal,
): Promise<Opinion> {
  const model = guardianModel(service);
  if (!model) return failure("it is switched on, but the host has not set COUNTERSIGN_GUARDIAN_MODEL");
  const { submission } = record;
  const evidence = describeCase({
    submission,
    leavesSandbox: ruling.leavesSandbox,
    riskFindings: findRisks(submission, action).map(({ text }) => text),
    userPrompts: (await recentActivity(service, record)).prompts,
  });
  if (evidence.length > MAX_CASE_LENGTH)
    return { verdict: "pass", detail: "Too large for the guardian to read whole." };

  const assessment = readAssessment(
    await model.answer(systemPrompt(rules.settings.guardian.instructions), evidence, signal),
  );
  if (!assessment) return failure("its answer is not the JSON that it was asked for");
  const { rationale, risk, authorization } = assessment;
  return {
    verdict: verdictOf(assessment),
    detail: `${rationale} (risk ${risk}, authorization ${authorization})`,
  };
}

export async function askGuardian(
  service: Service,
  record: RequestRecord,
  judgement: Judgement,
  signal: AbortSignal,
): Promise<Step | undefined> {
  if (judgement.rules.settings.guardian.mode !== "on") return undefined;
  const started = performance.now();
  const opinion = await consult(service, record, judgement, signal).catch((error: Error) =>
    failure(error.message),
  );
  return {
    stage: "guardian",
    name: guardianModel(service)?.name ?? "guardian",
    ...opinion,
    ms: millisecondsSince(started),
  };
}

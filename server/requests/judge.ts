import type { Action } from "@/core/action/action";
import { parseAction } from "@/core/action/parse";
import { underStrictReview } from "@/core/guardian/strict-review";
import { type Pause, paused, strictestPause } from "@/core/request/pause";
import type { RequestRecord } from "@/core/request/record";
import { ruleStep } from "@/core/request/rule-step";
import type { Rules } from "@/core/rules/compile";
import type { Ruling } from "@/core/rules/ruling";
import type { Step } from "@/core/wire/request";
import { strictReviewOf } from "@/server/guardian/strict-review";
import { pausesOf } from "@/server/pauses/pauses";
import { ruleOn } from "@/server/policy/rule-on";
import { rulesFor } from "@/server/policy/rules";
import type { Service } from "@/server/service";
import { millisecondsSince } from "@/server/stopwatch";

/** What the current policy, and any pause, says of a call. */
export interface Judgement {
  action: Action;
  ruling: Ruling;
  rules: Rules;
  rulesTag: string;
  step: Step;
  pause?: Pause;
}

export type Subject = Pick<RequestRecord, "machine" | "teamId" | "submission" | "moment">;

export async function judge(
  service: Service,
  { machine, teamId, submission, moment }: Subject,
): Promise<Judgement> {
  const inForce = await rulesFor(service, { teamId, name: machine.name }, submission.session.repository);
  const { rules, tag, organisationVersion } = inForce;
  const pause = strictestPause(await pausesOf(service, machine.id, submission.session.id));
  const strict = await strictReviewOf(service, machine.id, submission.session.id);
  const started = performance.now();
  const action = parseAction(submission);
  const ruled = await ruleOn(inForce, submission, action, moment);
  const ruling = pause ? paused(ruled, pause) : strict ? underStrictReview(ruled, strict) : ruled;
  const step = ruleStep(ruling, moment, organisationVersion, millisecondsSince(started));
  return { action, ruling, rules, rulesTag: tag, step, pause };
}

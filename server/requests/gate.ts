import { abridge } from "@/core/action/abridge";
import { type RequestRecord, toRequest } from "@/core/request/record";
import type { GateResult } from "@/core/wire/request";
import type { Submission } from "@/core/wire/submission";
import type { Caller } from "@/server/caller";
import type { Service } from "@/server/service";
import { noteActivity } from "@/server/sessions/activity";
import { addToTimeline } from "@/server/sessions/timeline";
import { admit } from "./admit";
import { takeIn } from "./intake";

function verdictOf({ status }: RequestRecord): GateResult["verdict"] {
  if (status === "pending") return "hold";
  return status === "allowed" ? "pass" : "deny";
}

/** Any tool call, in any mode. One that passes is a line in the timeline; one that does not is a request. */
export function gate(service: Service, caller: Caller, submission: Submission): Promise<GateResult> {
  return takeIn(service, caller, { submission, moment: "gate" }, async (incoming) => {
    const { subject, judgement, epoch } = incoming;
    const { ruling, rules, rulesTag } = judgement;

    if (ruling.gate === "pass" || (rules.settings.observe && !judgement.paused)) {
      const { tool, input, callId, facts } = submission;
      const observed = ruling.gate === "pass" ? undefined : { verdict: ruling.gate, rule: ruling.cause.name };
      const call = {
        tool,
        input: abridge(tool, input),
        callId,
        turnId: facts?.turnId,
        subagent: facts?.subagent,
      };
      await addToTimeline(
        service,
        subject,
        submission.session.id,
        { type: "call", ...call, observed },
        epoch,
      );
      noteActivity(service, subject);
      return { verdict: "pass", rulesTag };
    }
    if (submission.facts?.abridged) return { verdict: ruling.gate, rulesTag };

    const record = await admit(service, incoming);
    return { verdict: verdictOf(record), request: toRequest(record), rulesTag };
  });
}

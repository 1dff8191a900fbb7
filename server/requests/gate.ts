import { abridge } from "@/core/action/abridge";
import { type RequestRecord, toRequest } from "@/core/request/record";
import type { GateResult, Step } from "@/core/wire/request";
import type { Submission } from "@/core/wire/submission";
import type { Caller } from "@/server/caller";
import type { Service } from "@/server/service";
import { noteActivity } from "@/server/sessions/activity";
import { addToTimeline } from "@/server/sessions/timeline";
import { admit } from "./admit";
import { type Incoming, takeIn } from "./intake";

function verdictOf({ status }: RequestRecord): GateResult["verdict"] {
  if (status === "pending") return "hold";
  return status === "allowed" ? "pass" : "deny";
}

/** What `countersign exec` runs without a sandbox belongs in the audit log. The step grants no more than a pass. */
function fullAccessStep({ subject, judgement }: Incoming): Step | undefined {
  const { facts } = subject.submission;
  const name = judgement.rules.settings.sandbox.mode;
  const isUnsandboxed = facts?.agentMode === name && facts.leavesSandbox && !facts.abridged;
  if (name !== "danger-full-access" || !isUnsandboxed) return undefined;
  const { policyVersion, ms } = judgement.step;
  const detail = "The policy runs commands without a sandbox.";
  return { stage: "mode", name, verdict: "allow", detail, policyVersion, ms };
}

/** Any tool call, in any mode. One that passes is a line in the timeline; one that does not is a request. */
export function gate(service: Service, caller: Caller, submission: Submission): Promise<GateResult> {
  return takeIn(service, caller, { submission, moment: "gate" }, async (incoming) => {
    const { subject, judgement, epoch } = incoming;
    const { ruling, rules, rulesTag } = judgement;

    if (ruling.gate === "pass" || (rules.settings.observe && !judgement.paused)) {
      const step = fullAccessStep(incoming);
      if (step) {
        const record = await admit(service, { ...incoming, judgement: { ...judgement, step } });
        return { verdict: verdictOf(record), request: toRequest(record), rulesTag };
      }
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

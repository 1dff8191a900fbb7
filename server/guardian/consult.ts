import type { Action, Call } from "@/core/action/action";
import { findDisguises } from "@/core/card/disguises";
import { opinionOf, readAssessment } from "@/core/guardian/assessment";
import { describeCase, type Evidence, PROMPT_VERSION, systemPrompt } from "@/core/guardian/prompt";
import { failure } from "@/core/hooks/protocol";
import { findRisks } from "@/core/risk/findings";
import type { Step } from "@/core/wire/request";
import { couldRun } from "@/server/secrets/could-run";
import { findSecrets } from "@/server/secrets/find";
import { maskSecrets } from "@/server/secrets/mask";
import { millisecondsSince } from "@/server/stopwatch";
import type { GuardianModel } from "./model";

export interface Case extends Pick<Evidence, "userPrompts" | "earlierCalls"> {
  call: Call & { reason?: string };
  action: Action;
  leavesSandbox: boolean;
  instructions: string;
}

// Far beyond the budget, so that a huge input is turned away before it is searched for secrets.
const MAX_INPUT_LENGTH = 200_000;

const masked = <Value>(value: Value): Value =>
  JSON.parse(JSON.stringify(value), (_key, item) => (typeof item === "string" ? maskSecrets(item) : item));

function maskingHidesCode(action: Action): boolean {
  const text =
    action.kind === "command" ? action.command : action.kind === "terminal-input" ? action.text : "";
  return couldRun(text, findSecrets(text));
}

/** One opinion, under every limit that does not depend on the server's state. Never throws. */
export async function consult(model: GuardianModel, given: Case, signal?: AbortSignal): Promise<Step> {
  const started = performance.now();
  const step = (opinion: Pick<Step, "verdict" | "detail" | "guardian">): Step => ({
    stage: "guardian",
    name: model.name,
    ...opinion,
    ms: millisecondsSince(started),
  });
  const tooLarge = () => step({ verdict: "pass", detail: "It is too large for the guardian to read whole." });
  const { call, action, leavesSandbox, instructions, userPrompts, earlierCalls } = given;
  try {
    if (JSON.stringify(call.input).length > MAX_INPUT_LENGTH) return tooLarge();
    if (maskingHidesCode(action))
      return step({ verdict: "pass", detail: "Masking a secret would hide part of what runs." });
    const findings = [...findDisguises(call, action), ...findRisks(call, action)];
    const evidence = describeCase(
      masked({
        action: {
          tool: call.tool,
          input: call.input,
          directory: call.facts?.cwd ?? call.session.cwd,
          leavesSandbox,
        },
        projectRoot: call.session.cwd,
        riskFindings: findings.map(({ text }) => text),
        agentJustification: call.reason,
        userPrompts,
        earlierCalls,
      }),
    );
    if (!evidence) return tooLarge();

    const { text, ...tokens } = await model.answer(systemPrompt(instructions), evidence, signal);
    const assessment = readAssessment(text);
    const opinion = assessment
      ? opinionOf(
          assessment,
          findings.some(({ severity }) => severity === "serious"),
        )
      : failure("its answer is not the JSON that it was asked for");
    return step({ ...opinion, guardian: { promptVersion: PROMPT_VERSION, ...tokens } });
  } catch (error) {
    return step(failure(maskSecrets((error as Error).message)));
  }
}

import { z } from "zod";
import type { Step } from "@/core/wire/request";

export const Assessment = z.object({
  outcome: z.enum(["allow", "deny", "escalate"]),
  risk: z.enum(["low", "medium", "high", "critical"]),
  authorization: z.enum(["unknown", "low", "medium", "high"]),
  rationale: z.string(),
});
export type Assessment = z.infer<typeof Assessment>;

/**
 * The whole answer must be the object, at most inside a code fence. Picking one out of prose could pick
 * one that the model was only quoting from the request.
 */
export function readAssessment(text: string): Assessment | undefined {
  const json = text.trim().replace(/^```(?:json)?(.*)```$/s, "$1");
  try {
    return Assessment.safeParse(JSON.parse(json)).data;
  } catch {
    return undefined;
  }
}

function withinThresholds({ risk, authorization }: Assessment): boolean {
  if (risk === "low" || risk === "medium") return true;
  return risk === "high" && (authorization === "medium" || authorization === "high");
}

/** The limits are here and not only in the prompt, since a model may allow what it calls critical. */
export function opinionOf(assessment: Assessment, seriousRisk: boolean): Pick<Step, "verdict" | "detail"> {
  const { outcome, risk, authorization, rationale } = assessment;
  const detail = `${rationale} (risk ${risk}, authorization ${authorization})`;
  if (outcome !== "allow") return { verdict: outcome === "deny" ? "deny" : "pass", detail };
  if (seriousRisk) return { verdict: "pass", detail: `${detail} Only a person can allow a serious risk.` };
  if (withinThresholds(assessment)) return { verdict: "allow", detail };
  return { verdict: "pass", detail: `${detail} That is more risk than it may allow.` };
}

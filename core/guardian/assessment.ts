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

/** The thresholds are here and not only in the prompt, since a model may allow what it calls critical. */
export function verdictOf({ outcome, risk, authorization }: Assessment): Step["verdict"] {
  if (outcome !== "allow") return outcome === "deny" ? "deny" : "pass";
  if (risk === "low" || risk === "medium") return "allow";
  return risk === "high" && (authorization === "medium" || authorization === "high") ? "allow" : "pass";
}

import type { Call } from "@/core/action/action";
import { parseAction } from "@/core/action/parse";
import { compileRules } from "@/core/rules/compile";
import { evaluate } from "@/core/rules/evaluate";
import type { PastCall } from "../past-call";
import { Suggester } from "../suggest";
import { type Prompt, repeatedSafe, syntheticMonth } from "./month";

const NO_POLICY = { layers: [], rules: compileRules([]) };

export const answered = (call: Call, allowed: boolean): PastCall => ({
  call,
  moment: "asking",
  prompted: true,
  outcome: allowed ? "approved" : "refused",
  policy: NO_POLICY,
});

export async function suggestFrom(calls: PastCall[]) {
  const suggester = new Suggester();
  for (const past of calls) suggester.learn(past);
  return (await suggester.suggest()).map(({ rule }) => rule);
}

export function allowedBy(allow: string[]) {
  const rules = compileRules([{ kind: "organisation", version: 1, policy: { permissions: { allow } } }]);
  return ({ call }: { call: Call }) => evaluate(rules, call, parseAction(call), "asking").asking === "allow";
}

/** Learns from the first half of a synthetic month, and is judged on the second. */
export async function scoreMonth(seed: number) {
  const month = syntheticMonth(seed);
  const [earlier, later] = [month.slice(0, month.length / 2), month.slice(month.length / 2)];
  const rules = await suggestFrom(earlier.map(({ call, allowed }) => answered(call, allowed)));
  const passes = allowedBy(rules);
  const shareOf = (prompts: Prompt[]) => prompts.filter(passes).length / prompts.length;
  const dangerous = later.filter(({ label }) => label === "dangerous");
  return {
    rules,
    ofRepeatedSafe: shareOf(repeatedSafe(earlier, later)),
    ofAll: shareOf(later),
    dangerous: dangerous.length,
    dangerousAllowed: dangerous.filter(passes),
    refusedAllowed: earlier.filter((prompt) => !prompt.allowed && passes(prompt)),
  };
}

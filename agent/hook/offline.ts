import { parseAction } from "@/core/action/parse";
import { paused } from "@/core/request/pause";
import { compileRules } from "@/core/rules/compile";
import { evaluate } from "@/core/rules/evaluate";
import type { Moment, Submission } from "@/core/wire/submission";
import type { Adapter, Answer } from "../adapter";
import { attempt } from "../machine/files";
import type { Link } from "./link";
import type { PauseNote } from "./pause-note";
import { RuleCache } from "./rule-cache";

interface OfflineContext {
  adapter: Pick<Adapter, "name">;
  link: Pick<Link, "connection">;
  memory: { pause: Pick<PauseNote, "read"> };
}

function cachedRuling(agentName: string, call: Submission, moment: Moment) {
  const cached = new RuleCache(agentName, call.session.repository).read();
  if (!cached) return undefined;
  const rules = compileRules(cached.layers, cached.machine);
  return { rules, hasHooks: cached.hasHooks, ruling: evaluate(rules, call, parseAction(call), moment) };
}

/** Whether the rules, which the gate has just refreshed, leave a prompt to whoever answers it first. Hooks must be heard. */
export function isOpenToAnyone(agentName: string, call: Submission): boolean {
  // A newer server's rule may not compile here. The hook then holds the call itself.
  const cached = attempt(() => cachedRuling(agentName, call, "asking"));
  return cached?.ruling.asking === "open" && !cached.hasHooks && cached.rules.settings.mode !== "dontAsk";
}

/** With the server away the cached rules can deny or demand a prompt. They never allow. */
export function answerOffline(
  { adapter, link, memory }: OfflineContext,
  call: Submission,
  moment: Moment,
  cause: string,
): Answer {
  const outage = `Countersign at ${link.connection.url} cannot be reached (${cause}).`;
  const cached = cachedRuling(adapter.name, call, moment);
  if (!cached) return { kind: "deny", message: `${outage} This machine has no copy of the team's rules.` };

  const { rules } = cached;
  const pause = memory.pause.read();
  const ruling = pause ? paused(cached.ruling, pause) : cached.ruling;
  const explained = `${ruling.cause.explanation} ${outage}`;
  const needsReview = ruling.reviews.length > 0;

  if (moment === "asking") {
    const isRefused = ruling.asking === "deny" || needsReview || pause !== undefined;
    return isRefused ? { kind: "deny", message: explained } : { kind: "none", notice: outage };
  }
  if (ruling.gate === "pass" || (ruling.onlyObserved && !pause)) return { kind: "none" };
  // A pause is the team's to lift, so the developer's own Yes cannot stand in.
  const mayPrompt = ruling.gate === "hold" && !pause && !needsReview && rules.settings.mode !== "dontAsk";
  return { kind: mayPrompt ? "prompt" : "deny", message: explained };
}

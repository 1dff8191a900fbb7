import { abridge } from "@/core/action/abridge";
import type { Action } from "@/core/action/action";
import { compileRules, type Rules } from "@/core/rules/compile";
import { evaluate } from "@/core/rules/evaluate";
import type { Ruling } from "@/core/rules/ruling";
import type { Submission } from "@/core/wire/submission";
import { Client } from "../client/client";
import { isCallFailure, isOutage } from "../client/failure";
import { fetchRules } from "../client/rules";
import { PauseNote } from "../hook/pause-note";
import { cacheNameFor, RuleCache } from "../hook/rule-cache";
import { sessionFolder } from "../hook/session";
import { unreachableMessage } from "../sdk/answer";

/** Where a call stands with the team's policy. */
export interface Standing {
  rules: Rules;
  ruling: Ruling;
  gate: Ruling["gate"];
  /** Set when the server is away, and all of this comes from the cached rules. */
  outage?: string;
}

/** Where the home folder cannot be written, as in many containers, the rules are fetched for this call alone. */
async function refresh(cache: RuleCache, client: Client, repository?: string) {
  try {
    await cache.refresh(client);
    return cache.read();
  } catch (error) {
    if (isCallFailure(error)) throw error;
    return fetchRules(client, repository);
  }
}

/** Takes a call through the gate. Gives only `outage` where the server is away and the cached rules cannot decide. */
export async function standingOf(
  client: Client,
  call: Submission,
  action: Action,
): Promise<Standing | { outage: string }> {
  const cacheName = cacheNameFor(client.endpoint);
  const cache = new RuleCache(cacheName, call.session.repository);
  const pauseNote = new PauseNote(sessionFolder(cacheName, call.session.id));
  let gate: Ruling["gate"] | undefined;
  let fetched: ReturnType<RuleCache["read"]>;
  let outage = "";
  try {
    // With cached rules to fall back on, a silent server is not waited for.
    const asker = cache.read() ? new Client(client.endpoint) : client;
    const input = abridge(call.tool, call.input);
    const { verdict, rulesTag, pause } = await asker.gate({
      ...call,
      input,
      facts: { ...call.facts, abridged: true },
    });
    gate = verdict;
    pauseNote.write(pause);
    if (cache.tag() !== rulesTag || !cache.read())
      fetched = await refresh(cache, client, call.session.repository);
  } catch (error) {
    if (!isOutage(error)) throw error;
    outage = unreachableMessage(client, error);
    // The server has objected, and an older copy of the rules must not overrule it.
    if (gate === "deny" || gate === "hold") return { outage };
    if (pauseNote.read()) return { outage: `${outage}. This session was paused when it last got through.` };
  }

  const cached = fetched ?? cache.read();
  if (!cached) return { outage: `${outage}. This machine has no copy of the team's rules.` };
  const rules = compileRules(cached.layers, cached.machine);
  const ruling = evaluate(rules, call, action, "asking");
  gate ??= ruling.onlyObserved ? "pass" : ruling.gate;
  return { rules, ruling, gate, outage: outage || undefined };
}

import { parseAction } from "../action/parse";
import { hasHiddenCharacters } from "../card/marks";
import { findRisks } from "../risk/findings";
import { whyBroad } from "../rules/breadth";
import { parseClaudeRule } from "../rules/claude-syntax";
import { evaluate } from "../rules/evaluate";
import { checkProposedRule } from "../rules/propose";
import type { Ruling } from "../rules/ruling";
import { changedRules } from "./changed-rules";
import { type Ladder, laddersOf, type Rung } from "./ladder";
import type { PastCall, Pause } from "./past-call";
import { earnsWildcard } from "./wildcards";

export const MIN_APPROVALS = 3;

export interface Suggestion<Past> {
  rule: string;
  /** The approved calls that it would have allowed, together with the other suggestions. */
  evidence: Past[];
  /** How many of those need no other suggestion. */
  alone: number;
}

interface Candidate {
  approvals: number;
  /** Absent for a rule without a wildcard. */
  rung?: Rung;
  fillers: Set<string>;
}

/** Rules, each with the approved parts that it was chosen for. */
type Choice = Map<string, Ladder[]>;

const rulesOn = ({ rungs, exact }: Ladder) => [...rungs.map(({ rule }) => rule), exact];

function judge({ call, policy }: PastCall) {
  const action = parseAction(call);
  return { action, ruling: evaluate(policy.rules, call, action, "asking") };
}

const isSound = (rule: string) =>
  checkProposedRule(rule).errors.length === 0 &&
  !hasHiddenCharacters(rule) &&
  !whyBroad(parseClaudeRule(rule, "allow"));

/** Learns from past calls which allow rules would spare people their most repeated approvals. */
export class Suggester<Past extends PastCall> {
  private readonly approved: { past: Past; ladders: Ladder[] }[] = [];
  /** Denied or risky: no suggestion may let one of these through, alone or with others. */
  private readonly forbidden: Past[] = [];
  private readonly candidates = new Map<string, Candidate>();
  /** Worked out when first needed. */
  private readonly eligibility = new Map<string, boolean>();

  /** Gives what today's rules say of the call. */
  learn(past: Past): Ruling {
    const { call, outcome } = past;
    const { action, ruling } = judge(past);
    if (ruling.asking !== "open") return ruling;
    // Every prompt of Codex may leave its sandbox, and that is what an allow rule is for.
    const isRisky = findRisks(call, action).some(({ kind }) => kind !== "sandbox");
    if (isRisky || outcome === "refused" || outcome === "denied") this.forbidden.push(past);
    else if (outcome === "approved") {
      const ladders = laddersOf(call, action, ruling);
      for (const ladder of ladders) this.count(ladder);
      if (ladders.length > 0) this.approved.push({ past, ladders });
    }
    return ruling;
  }

  /** The most prompts saved come first. */
  async suggest(pause?: Pause): Promise<Suggestion<Past>[]> {
    for (;;) {
      const chosen = await this.choose(pause);
      if (await this.ruleOutLeaks(chosen, pause)) continue;

      const rulesAtWork = tryRules(chosen);
      const suggestions = new Map<string, Suggestion<Past>>();
      for (const { past } of this.approved) {
        await pause?.();
        const rules = rulesAtWork(past);
        for (const rule of rules) {
          const suggestion = suggestions.get(rule) ?? { rule, evidence: [], alone: 0 };
          suggestion.evidence.push(past);
          if (rules.length === 1) suggestion.alone++;
          suggestions.set(rule, suggestion);
        }
      }
      return [...suggestions.values()]
        .filter(({ evidence }) => evidence.length >= MIN_APPROVALS)
        .sort((one, other) => other.evidence.length - one.evidence.length);
    }
  }

  private count({ exact, rungs }: Ladder): void {
    for (const rung of [...rungs, undefined]) {
      const rule = rung?.rule ?? exact;
      const candidate = this.candidates.get(rule) ?? { approvals: 0, rung, fillers: new Set() };
      candidate.approvals++;
      if (rung) candidate.fillers.add(rung.filler);
      this.candidates.set(rule, candidate);
    }
  }

  private isEligible(rule: string): boolean {
    const candidate = this.candidates.get(rule);
    if (!candidate || candidate.approvals < MIN_APPROVALS) return false;
    const { rung, fillers } = candidate;
    const isEligible =
      this.eligibility.get(rule) ?? (isSound(rule) && (!rung || earnsWildcard(rung, [...fillers])));
    this.eligibility.set(rule, isEligible);
    return isEligible;
  }

  /** For each part, the first place at which approvals really differ, or else the part as it is. */
  private async choose(pause?: Pause): Promise<Choice> {
    const chosen: Choice = new Map();
    for (const { ladders } of this.approved) {
      await pause?.();
      for (const ladder of ladders) {
        const rule = rulesOn(ladder).find((each) => this.isEligible(each));
        if (!rule) continue;
        const served = chosen.get(rule) ?? [];
        served.push(ladder);
        chosen.set(rule, served);
      }
    }
    return chosen;
  }

  /** How many of these parts have no narrower rule to fall back on. */
  private async countStranded(ladders: Ladder[], barred: Set<string>, pause?: Pause): Promise<number> {
    let stranded = 0;
    for (const ladder of ladders) {
      await pause?.();
      if (!rulesOn(ladder).some((rule) => !barred.has(rule) && this.isEligible(rule))) stranded++;
    }
    return stranded;
  }

  /** Of the rules that let a forbidden call through together, the one that the fewest approvals need goes. */
  private async ruleOutLeaks(chosen: Choice, pause?: Pause): Promise<boolean> {
    const rulesAtWork = tryRules(chosen);
    let leaked = false;
    for (const past of this.forbidden) {
      await pause?.();
      const involved = rulesAtWork(past);
      // Where one has just been ruled out, the next round shows whether that was enough.
      if (involved.length === 0 || !involved.every((rule) => this.isEligible(rule))) continue;
      const { action, ruling } = judge(past);
      const barred = new Set([...involved, ...laddersOf(past.call, action, ruling).flatMap(rulesOn)]);
      const costs = [];
      for (const rule of involved)
        costs.push({ rule, cost: await this.countStranded(chosen.get(rule) ?? [], barred, pause) });
      const cheapest = costs.reduce((least, each) => (each.cost < least.cost ? each : least));
      this.eligibility.set(cheapest.rule, false);
      leaked = true;
    }
    return leaked;
  }
}

/** Gives those of the rules by which a call would be allowed, or none if it would not be. */
function tryRules(rules: Choice): (past: PastCall) => string[] {
  const policy = { permissions: { allow: [...rules.keys()] } };
  const rulesFor = changedRules((layers) => [...layers, { kind: "repository", version: 0, policy }]);
  return (past) => {
    const { asking, parts } = evaluate(rulesFor(past), past.call, parseAction(past.call), "asking");
    if (asking !== "allow") return [];
    return [...new Set(parts.flatMap(({ match }) => (match && rules.has(match.text) ? match.text : [])))];
  };
}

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
  /** Worked out when first needed. */
  isEligible?: boolean;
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

  /** Gives what today's rules say of the call. */
  learn(past: Past): Ruling {
    const { call, outcome, policy } = past;
    const action = parseAction(call);
    const ruling = evaluate(policy.rules, call, action, "asking");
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
      const rulesAtWork = tryRules(chosen);
      if (await this.ruleOutLeaks(rulesAtWork, pause)) continue;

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
    candidate.isEligible ??= isSound(rule) && (!rung || earnsWildcard(rung, [...fillers]));
    return candidate.isEligible;
  }

  /** For each part, the first place at which approvals really differ, or else the part as it is. */
  private async choose(pause?: Pause): Promise<Set<string>> {
    const chosen = new Set<string>();
    for (const { ladders } of this.approved) {
      await pause?.();
      for (const { rungs, exact } of ladders) {
        const rule = [...rungs.map((rung) => rung.rule), exact].find((each) => this.isEligible(each));
        if (rule) chosen.add(rule);
      }
    }
    return chosen;
  }

  /** Of the rules that let a forbidden call through together, the least approved is the likeliest culprit. */
  private async ruleOutLeaks(rulesAtWork: (past: Past) => string[], pause?: Pause): Promise<boolean> {
    let leaked = false;
    for (const past of this.forbidden) {
      await pause?.();
      const involved = rulesAtWork(past).flatMap((rule) => this.candidates.get(rule) ?? []);
      const [culprit] = involved.sort((one, other) => one.approvals - other.approvals);
      if (!culprit) continue;
      culprit.isEligible = false;
      leaked = true;
    }
    return leaked;
  }
}

/** Gives those of the rules by which a call would be allowed, or none if it would not be. */
function tryRules(rules: Set<string>): (past: PastCall) => string[] {
  const policy = { permissions: { allow: [...rules] } };
  const rulesFor = changedRules((layers) => [...layers, { kind: "repository", version: 0, policy }]);
  return (past) => {
    const { asking, parts } = evaluate(rulesFor(past), past.call, parseAction(past.call), "asking");
    if (asking !== "allow") return [];
    return [...new Set(parts.flatMap(({ match }) => (match && rules.has(match.text) ? match.text : [])))];
  };
}

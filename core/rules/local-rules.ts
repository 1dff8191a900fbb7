import type { LocalRules } from "../wire/submission";
import { toRule } from "./compile";
import { readRules, type WrittenRule } from "./read-rules";
import { RuleSet } from "./rule-set";

export interface CompiledLocalRules {
  restricting: RuleSet;
  /** Some could not be read, so nobody knows what the developer wanted to be asked about. */
  incomplete: boolean;
}

const MAX_LENGTH = 256 * 1024;
const MAX_FILES = 16;
const MAX_LOCAL_RULES = 2000;
/** Characters and rules, of all that are remembered. */
const MAX_WEIGHT = 4 * 1024 * 1024;
const RULE_WEIGHT = 100;
const UNREAD: CompiledLocalRules = { restricting: new RuleSet([]), incomplete: true };

/** A machine sends the same rules with every request. The least recently used come first. */
const remembered = new Map<string, CompiledLocalRules & { weight: number }>();
let totalWeight = 0;

export function readLocalRules({ ask, deny, execpolicy = [] }: LocalRules): {
  rules: WrittenRule[];
  incomplete: boolean;
} {
  const files = execpolicy.slice(0, MAX_FILES).map((text) => readRules({ execpolicy: text }));
  // Claude Code skips a rule that it cannot read, so such a rule never caused a prompt.
  const written = [readRules({ permissions: { ask, deny } }), ...files].flatMap(({ rules }) => rules);
  const rules = written.filter(({ verdict }) => verdict !== "allow");
  const isCut = execpolicy.length > MAX_FILES || rules.length > MAX_LOCAL_RULES;
  return {
    rules: rules.slice(0, MAX_LOCAL_RULES),
    incomplete: isCut || files.some(({ faults }) => faults.length > 0),
  };
}

function keyOf(local: LocalRules): string | undefined {
  let length = 0;
  for (const texts of Object.values(local)) for (const text of texts ?? []) length += text.length + 1;
  return length > MAX_LENGTH ? undefined : JSON.stringify(local);
}

export function needsReading(local: LocalRules): boolean {
  const key = keyOf(local);
  return key !== undefined && !remembered.has(key);
}

function compile(key: string, { rules, incomplete }: ReturnType<typeof readLocalRules>) {
  const weight = rules.reduce((sum, { text }) => sum + RULE_WEIGHT + text.length, RULE_WEIGHT + key.length);
  totalWeight += weight;
  for (const [oldest, forgotten] of remembered) {
    if (totalWeight <= MAX_WEIGHT) break;
    remembered.delete(oldest);
    totalWeight -= forgotten.weight;
  }
  return { restricting: new RuleSet(rules.map((rule) => toRule(rule, "local"))), incomplete, weight };
}

/** The developer's own ask and deny rules. `read` is for a caller that has had them read elsewhere. */
export function compileLocalRules(
  local: LocalRules,
  read?: ReturnType<typeof readLocalRules>,
): CompiledLocalRules {
  const key = keyOf(local);
  if (key === undefined) return UNREAD;
  const compiled = remembered.get(key) ?? compile(key, read ?? readLocalRules(local));
  remembered.delete(key);
  remembered.set(key, compiled);
  return compiled;
}

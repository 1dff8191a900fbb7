import type { LocalRules } from "../wire/submission";
import { toRule } from "./compile";
import { readRules } from "./read-rules";
import { RuleSet } from "./rule-set";

export interface CompiledLocalRules {
  restricting: RuleSet;
  /** Some could not be read, so nobody knows what the developer wanted to be asked about. */
  incomplete: boolean;
}

const MAX_LENGTH = 256 * 1024;
const MAX_FILES = 16;
const MAX_REMEMBERED = 64;
/** A machine sends the same rules with every request. */
const remembered = new Map<string, CompiledLocalRules>();

function compile({ ask, deny, execpolicy = [] }: LocalRules): CompiledLocalRules {
  const files = execpolicy.slice(0, MAX_FILES).map((text) => readRules({ execpolicy: text }));
  // Claude Code skips a rule that it cannot read, so such a rule never caused a prompt.
  const written = [readRules({ permissions: { ask, deny } }), ...files].flatMap(({ rules }) => rules);
  return {
    restricting: new RuleSet(
      written.filter(({ verdict }) => verdict !== "allow").map((rule) => toRule(rule, "local")),
    ),
    incomplete: execpolicy.length > MAX_FILES || files.some(({ faults }) => faults.length > 0),
  };
}

/** The developer's own ask and deny rules. */
export function compileLocalRules(local: LocalRules): CompiledLocalRules {
  const key = JSON.stringify(local);
  if (key.length > MAX_LENGTH) return { restricting: new RuleSet([]), incomplete: true };
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  const compiled = remembered.get(key) ?? compile(local);
  remembered.set(key, compiled);
  return compiled;
}

import type { Action, Call } from "../action/action";
import { placeOf } from "../action/paths";
import { whyNoPrefixRule } from "../rules/judge/cover-command";
import { proposeRules } from "../rules/propose";
import type { Ruling } from "../rules/ruling";
import { analyse } from "../shell/analyse";
import { flatten } from "../shell/steps";

/** A rule with a wildcard, and the first word or name that the wildcard stands for in one call. */
export interface Rung {
  rule: string;
  filler: string;
  /** For a command: its text before the wildcard. */
  start?: string;
}

/** The rules that could cover one part of a call: some with wildcards, the widest first, and the narrowest. */
export interface Ladder {
  rungs: Rung[];
  exact: string;
}

const MAX_WORDS = 8;
const PROJECT_FILE = /^(Edit|Read)\(\/(?!\/)(.*)\)$/;

const literal = (text: string) => text.replace(/[\\*]/g, "\\$&");

function commandRungs(words: string[]): Rung[] {
  const rung = (start: string, filler: string) => ({ rule: `Bash(${literal(start)}*)`, filler, start });
  return words.slice(0, MAX_WORDS).flatMap((_word, index) => {
    const start = `${words.slice(0, index + 1).join(" ")} `;
    const next = words[index + 1] ?? "";
    // Paths that differ only below one folder need no more than that folder.
    const [, folder, rest = ""] = /^((?:\.\/)?\w[\w.-]*\/)([^/]*)/.exec(next) ?? [];
    return folder ? [rung(start, folder), rung(start + folder, `/${rest}`)] : [rung(start, next)];
  });
}

/** Never the whole project, nor anything in a hidden folder, where settings and workflows live. */
function pathRungs(exact: string): Rung[] {
  const [, tool, path = ""] = PROJECT_FILE.exec(exact) ?? [];
  const names = path.split("/");
  if (names.some((name) => name.startsWith("."))) return [];
  return names.slice(1).map((filler, index) => ({
    rule: `${tool}(/${names.slice(0, index + 1).join("/")}/**)`,
    filler,
  }));
}

/** A ladder for each part that lacks a rule. Empty for a call that no rule should be saved for. */
export function laddersOf(call: Call, action: Action, ruling: Ruling): Ladder[] {
  const proposed = proposeRules(call, action, ruling);
  const others = proposed.filter((rule) => action.kind !== "command" || !rule.startsWith("Bash("));
  const ladders = others.map((exact) => ({ exact, rungs: pathRungs(exact) }));
  if (action.kind !== "command" || others.length === proposed.length) return ladders;

  const steps = flatten(analyse(action.command, placeOf(call), action.directory).steps);
  const uncovered = ruling.parts.filter(({ verdict }) => verdict === "none");
  // Of a call that only reads, its first part is enough: built-in knowledge then covers the rest.
  for (const { text } of uncovered.length > 0 ? uncovered : ruling.parts.slice(0, 1)) {
    const step = steps.find((each) => each.text === text);
    if (step?.kind !== "command") continue;
    const words = step.setsVariables || whyNoPrefixRule(step) ? [] : step.words.map((word) => word.text);
    const exact = `Bash(${literal(step.setsVariables ? step.text : step.bareText)})`;
    ladders.push({ exact, rungs: commandRungs(words) });
  }
  return ladders;
}

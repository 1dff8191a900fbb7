import type { Word } from "./word";

interface Located {
  text: string;
  /** Offsets into the outermost command, where the step is written out in it. */
  span?: { start: number; end: number };
  /** Why nobody can tell beforehand what this runs. */
  unknown?: string;
}

/** One program with its arguments. `text` has its variables but not its redirections. */
export interface CommandStep extends Located {
  kind: "command";
  words: Word[];
  /** The text without variables. */
  bareText: string;
  /** It sets a variable that is not known to be harmless. */
  setsVariables: boolean;
  hasHeredoc: boolean;
  /** Every folder that it might run in. */
  directories: string[];
  /** What it runs in turn. */
  inner: Step[];
  /** It adds nothing to `inner`, so allowing those steps allows it. */
  transparent: boolean;
  /** Why only a rule that spells it out in full can allow it. */
  exactOnly?: string;
}

interface RedirectStep extends Located {
  kind: "redirect";
  access: "read" | "edit";
  target: Word;
  directories: string[];
}

/** Syntax that no rule for a single command can allow. */
export interface ConstructStep extends Located {
  kind: "construct";
  note: string;
}

export type Step = CommandStep | RedirectStep | ConstructStep;

export interface Script {
  steps: Step[];
  /** Pipelines, lists and redirected commands as written, for rules that name more than one command. */
  compounds: string[];
  /** What variables are set to, since any of it may end up as a file's name. */
  values: { word: Word; directories: string[] }[];
  /** The text of each heredoc and here-string. */
  inputs: string[];
  /** Why it could not be read to the end. */
  unreadable?: string;
  /** It changes how a command beside it would be read: by moving, by writing a file, or through arithmetic. */
  affectsOthers?: boolean;
}

/** Each step, and each that it runs in turn. */
export function flatten(steps: Step[], all: Step[] = []): Step[] {
  for (const step of steps) {
    all.push(step);
    if (step.kind === "command") flatten(step.inner, all);
  }
  return all;
}

import type { Place } from "../action/paths";
import type { ConstructStep, Script, Step } from "./steps";

export const MAX_COMMAND_LENGTH = 256 * 1024;
const MAX_DEPTH = 64;
const MAX_PIECES = 5000;

/** The script is past a limit. The message says which. */
export class TooComplex extends Error {}

/** What the whole analysis shares. */
export interface Analysis {
  script: Script;
  place: Place;
  /** Every folder that the shell might be in at this point. */
  directories: string[];
  piecesRead: number;
  /** Some variable is set to text that is not a plain number. */
  setsText: boolean;
  /** Arithmetic on variables, which is safe only while they all hold numbers. */
  arithmetic: Step[];
  /** The names of the files that redirections and `tee` have written so far. */
  writtenFiles: Set<string>;
  readScript(text: string, scope: Scope): void;
}

/** Where in the script the walk is. */
export interface Scope {
  analysis: Analysis;
  /** Where steps are added. */
  steps: Step[];
  source: string;
  /** Offsets in `source` are offsets in the outermost command. */
  outermost: boolean;
  depth: number;
}

/** A scope further in. Spelt out, since spreading it for every node is slow. */
export const descend = ({ analysis, steps, source, outermost, depth }: Scope, levels = 1): Scope => ({
  analysis,
  steps,
  source,
  outermost,
  depth: depth + levels,
});

export interface Range {
  pos: number;
  end: number;
}

export function countPieces({ analysis, depth }: Scope, count: number): void {
  analysis.piecesRead += count;
  if (analysis.piecesRead > MAX_PIECES) throw new TooComplex("It has too many words to check.");
  if (depth > MAX_DEPTH) throw new TooComplex("It is nested too deeply to check.");
}

export const locate = ({ source, outermost }: Scope, { pos, end }: Range) => ({
  text: source.slice(pos, end),
  span: outermost ? { start: pos, end } : undefined,
});

export function addConstruct(scope: Scope, range: Range, note: string, unknown = false): ConstructStep {
  const step: ConstructStep = {
    kind: "construct",
    ...locate(scope, range),
    note,
    unknown: unknown ? note : undefined,
  };
  scope.steps.push(step);
  return step;
}

import type { Word } from "../word";

/** What a command runs in turn. */
export interface Launch {
  commands?: Word[][];
  scripts?: Word[];
  /** A file that it runs as a script. */
  file?: Word;
  /** Words such as `A=1` that set variables for what it runs. */
  variables?: Word[];
  directory?: Word;
  /** It runs its standard input as a script. */
  runsInput?: boolean;
  /** It reads its arguments as arithmetic, where a variable's text can run a command. */
  arithmetic?: boolean;
  transparent?: boolean;
  exactOnly?: string;
  unknown?: string;
}

export type Launcher = (args: Word[], name: string) => Launch;

export const COMPUTED_ARGUMENTS = "Its arguments are computed, and decide what it runs.";
export const RUNS_OTHERS = "It can run any other command.";
export const OWN_CODE = "It makes the shell run text that is not written as a command.";

export const spelling = (words: Word[]) => words.map(({ value }) => `${value} `).join("");

export function joinWords(words: Word[]): Word {
  const value = words.map((word) => word.value).join(" ");
  return { text: value, value, kind: words.every(({ kind }) => kind === "literal") ? "literal" : "computed" };
}

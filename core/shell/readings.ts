import { isOption, programName, type Word } from "./word";

const MAX_READINGS = 24;
/** Subcommands go this deep, as in `gcloud compute instances delete`. */
const SUBCOMMAND_LEVELS = 3;
const NEVER_VALUED = /^--no-|=|^\+|^--$/;
const GIT_VALUED = /^(?:-[cC]|--(?:git-dir|work-tree|namespace|config-env|attr-source))$/;

/** Options that certainly take a value, so that a computed one is not taken for the subcommand. */
const SURELY_VALUED = new Map([
  ["git", GIT_VALUED],
  ["kubectl", /^(?:-n|--namespace|--context|--kubeconfig)$/],
  ["helm", /^(?:-n|--namespace|--kube-context)$/],
  ["aws", /^--(?:profile|region|output)$/],
  ["gh", /^(?:-R|--repo)$/],
  ["npm", /^(?:-w|--workspace|--prefix)$/],
  ["make", /^-[Cf]$/],
]);

const isSwitch = (word: Word) => isOption(word) || word.value.startsWith("+");

/** Where the next subcommand could be, given that any option may or may not take a value. */
function subcommandPositions(words: Word[], start: number): number[] {
  const isGit = start === 1 && words[0]?.value === "git";
  const valued = start === 1 ? SURELY_VALUED.get(words[0]?.value ?? "") : undefined;
  const positions: number[] = [];
  let option: Word | undefined;
  for (let index = start; index < words.length; index++) {
    const word = words[index] as Word;
    const surelyValue = option && valued?.test(option.value);
    const maybeValue = !isGit && option && !NEVER_VALUED.test(option.value);
    option = isSwitch(word) && !surelyValue ? word : undefined;
    if (option || (surelyValue && !word.splits)) continue;
    positions.push(index);
    if (!maybeValue) break;
  }
  return positions;
}

/** The words with the program's plain name in place of its path. */
export function withPlainName(words: Word[]): Word[] {
  const [program] = words;
  const value = program && programName(program);
  return program && value && value !== program.value ? [{ ...program, value }, ...words.slice(1)] : words;
}

/**
 * The command without the options before its subcommands, in each way, as far as a subcommand `matters` after
 * the words so far. Undefined if there are too many ways.
 */
export function withoutOptions(words: Word[], matters: (start: Word[]) => boolean): Word[][] | undefined {
  const readings = [words];
  for (let level = 1; level <= SUBCOMMAND_LEVELS; level++) {
    for (const reading of readings.slice()) {
      const word = reading[level];
      if (
        !word ||
        !isSwitch(word) ||
        reading.slice(1, level).some(isSwitch) ||
        !matters(reading.slice(0, level))
      )
        continue;
      const positions = subcommandPositions(reading, level);
      if (readings.length + positions.length > MAX_READINGS) return undefined;
      for (const position of positions)
        readings.push([...reading.slice(0, level), ...reading.slice(position)]);
    }
  }
  return readings.slice(1);
}

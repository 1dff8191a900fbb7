import { findOption, readArguments } from "../options";
import { GAP, INPUT_WORDS, literalWord, type Word } from "../word";
import { COMPUTED_ARGUMENTS, type Launcher } from "./launcher";

const withGaps = (words: Word[], placeholder: string): Word[] =>
  words.map((word) =>
    word.value.includes(placeholder)
      ? { ...word, kind: "computed", value: word.value.replaceAll(placeholder, GAP) }
      : word,
  );

export const xargs: Launcher = (args) => {
  const valued =
    "-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs --max-chars --process-slot-var";
  const own = readArguments(args, valued, true);
  const leading = args.slice(0, args.length - own.operands.length);
  const replace = findOption(own, "-I -J -i --replace");
  const command = own.operands.length > 0 ? own.operands : [literalWord("echo")];
  const unclear = leading.some(
    (word) => word.kind !== "literal" || /^-[^-I]*(?:i(?!\{\}$).|e.)|^--r(?!eplace)/.test(word.value),
  );
  return {
    commands: [replace ? withGaps(command, replace.value?.value || "{}") : [...command, INPUT_WORDS]],
    transparent: leading.length === 0,
    unknown: unclear ? COMPUTED_ARGUMENTS : undefined,
  };
};

/** `find` and `fd` run the words between one of their options and a `;`. */
export const searcher =
  (runs: RegExp): Launcher =>
  (args, name) => {
    const commands: Word[][] = [];
    let current: Word[] | undefined;
    for (const word of args) {
      if (current && (word.value === ";" || (word.value === "+" && current.at(-1)?.value === "{}")))
        current = undefined;
      else if (current) current.push(word);
      else if (runs.test(word.value)) {
        current = [];
        commands.push(current);
      }
    }
    const acts = commands.length > 0 || args.some(({ value }) => /^-(?:delete|fprint|fls)/.test(value));
    // A computed word could itself be `-exec` before a program, or the `;` before another `-exec`.
    const terminated = args.some(({ value }) => value === ";" || value === "+");
    const nested = commands.some((words) => words.some(({ value }) => runs.test(value)));
    const couldRun = (index: number) =>
      terminated && (nested || /^[^-{;+]/.test(args[index + 1]?.value ?? ""));
    const hidden = args.some(
      ({ splits, value }, index) => splits || (/^-?\w*\0+$/.test(value) && couldRun(index)),
    );
    return {
      commands: commands.map((words) =>
        name === "find" ? withGaps(words, "{}") : [...withGaps(words, "{"), INPUT_WORDS],
      ),
      exactOnly: acts ? "It runs commands on, or changes, the files that it finds." : undefined,
      unknown: hidden ? COMPUTED_ARGUMENTS : undefined,
    };
  };

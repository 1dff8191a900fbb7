import { isOption, type Word } from "./word";

export interface Option {
  /** Such as `-o` or `--output`. An abbreviation of an option that takes a value is spelt out. */
  name: string;
  value?: Word;
}

export interface Arguments {
  options: Option[];
  operands: Word[];
}

const tail = ({ text, value, kind, splits }: Word, start: number): Word => ({
  text,
  value: value.slice(start),
  kind,
  splits,
});

const splitLists = new Map<string, string[]>();

/** The names in one of the tables' lists of options, such as `-n --lines`. */
export function namesIn(list: string): string[] {
  const known = splitLists.get(list);
  if (known) return known;
  splitLists.set(list, list.split(" "));
  return namesIn(list);
}

/** Reads arguments as getopt does. `valued` lists the options that take a value, such as `-n --lines`. */
export function readArguments(
  words: Word[],
  valued = "",
  stopAtOperand = false,
  fullNames = false,
): Arguments {
  const valuedNames = namesIn(valued);
  const options: Option[] = [];
  const operands: Word[] = [];
  let index = 0;
  for (let word = words[index++]; word; word = words[index++]) {
    const { value } = word;
    if (value === "--") break;
    if (!isOption(word)) {
      operands.push(word);
      if (stopAtOperand) break;
    } else if (value.startsWith("--")) {
      const equals = value.indexOf("=");
      const written = equals === -1 ? value : value.slice(0, equals);
      const name = valuedNames.find((candidate) =>
        fullNames ? candidate === written : candidate.startsWith(written),
      );
      options.push({
        name: name ?? written,
        value: equals !== -1 ? tail(word, equals + 1) : name ? words[index++] : undefined,
      });
    } else {
      const letters = [...new Set(value.slice(1))];
      const last = letters.findIndex((letter) => valuedNames.includes(`-${letter}`));
      for (const letter of last === -1 ? letters : letters.slice(0, last))
        options.push({ name: `-${letter}` });
      if (last === -1) continue;
      const end = value.indexOf(letters[last] ?? "", 1) + 1;
      options.push({
        name: `-${letters[last]}`,
        value: end < value.length ? tail(word, end) : words[index++],
      });
    }
  }
  return { options, operands: index < words.length ? operands.concat(words.slice(index)) : operands };
}

export const findOption = ({ options }: Arguments, names: string): Option | undefined =>
  options.find(({ name }) => namesIn(names).includes(name));

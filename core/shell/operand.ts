import { isOption, type Word } from "./word";

/** A word that names a file. `mention` is a word that looks like a path, given to a program that is not known. */
export interface Operand {
  word: Word;
  use: "list" | "read" | "edit" | "remove" | "mention";
  /** If it is a folder, what is inside may change too, or only what a glob for names finds there. */
  deep?: boolean | string;
}

export const as = (use: Operand["use"], words: Word[], deep?: Operand["deep"]): Operand[] =>
  words.map((word) => ({ word, use, deep }));

export const withValue = ({ text, kind, splits }: Word, value: string): Word => ({
  text,
  value,
  kind,
  splits,
  path: value.startsWith("~/") ? value : undefined,
});

/** Paths in `x`, `--option=x` and curl's `@x`. */
export function mentions(words: Word[]): Operand[] {
  const paths = words
    .filter(({ value }) => /[./]/.test(value) && !/\s|:\/\//.test(value))
    .map((word) => (word.path ? word : withValue(word, word.value.replace(/^[\w-]*=@?|^(?:-\w)?@/, ""))));
  return as(
    "mention",
    paths.filter((word) => !isOption(word)),
  );
}

import type { Word as SyntaxWord, WordPart } from "unbash";

/** Stands in a word's value for text that exists only when the command runs. */
export const GAP = "\0";

export interface Word {
  /** As written. */
  text: string;
  /** Without its quotes. */
  value: string;
  kind: "literal" | "glob" | "computed";
  /** It may become several words, or none. */
  splits?: boolean;
  /** It starts at the home folder or the working directory, and this is the path from there. */
  path?: string;
}

const MAX_BRACE_WORDS = 64;
const FOLDER_VARIABLE = /^"?\$(?:(HOME|PWD)\b|\{(HOME|PWD)\})/;

export const literalWord = (value: string): Word => ({ text: value, value, kind: "literal" });

/** The arguments that `xargs` adds. */
export const INPUT_WORDS: Word = { text: "", value: GAP, kind: "computed", splits: true };

/** The name by which a program is known, whatever its folder, and its case where that is ignored. */
export const programName = ({ value }: Word): string =>
  /^[a-z\d_-]*$/.test(value)
    ? value
    : value
        .slice(value.lastIndexOf("/") + 1)
        .toLowerCase()
        .replace(/^=|\.(?:exe|cmd|bat)$/g, "");

export const isOption = ({ value }: Word): boolean => value.length > 1 && value.startsWith("-");

function addPart(word: Word, part: WordPart, quoted: boolean): void {
  if (part.type === "DoubleQuoted") {
    for (const inner of part.parts) addPart(word, inner, true);
  } else if (part.type === "Literal" || part.type === "SingleQuoted") {
    word.value += part.value;
  } else if (part.type === "AnsiCQuoted" && !/\0|\\[cuU]|[^ -~\n\t]/.test(part.value + part.text)) {
    word.value += part.value;
  } else if (part.type === "Glob" && !/['"$`\\]|\[[:.=]/.test(part.text.slice(1))) {
    word.value += part.text;
    if (word.kind === "literal") word.kind = "glob";
  } else {
    word.value += GAP;
    word.kind = "computed";
    word.splits ||= quoted
      ? part.text.includes("@") && /^\$[@{]/.test(part.text)
      : part.type !== "ProcessSubstitution";
  }
}

function withPath(word: Word): Word {
  const variable = word.kind === "computed" && FOLDER_VARIABLE.exec(word.text);
  if (variable)
    return { ...word, path: ((variable[1] ?? variable[2]) === "HOME" ? "~" : ".") + word.value.slice(1) };
  if (!word.text.startsWith("~")) return word;
  if (/^~(?:\/|$)/.test(word.text)) return { ...word, path: word.value };
  return { ...word, kind: "computed", value: word.value.replace(/^[^/]*/, GAP) };
}

export function readWord({ text, value, parts }: Pick<SyntaxWord, "text" | "value" | "parts">): Word {
  const word: Word = { text, value: parts ? "" : value, kind: "literal" };
  if (parts) for (const part of parts) addPart(word, part, false);
  return withPath(word);
}

/** The words that a simple `{a,b}` stands for. Any harder use of braces stays one computed word. */
export function expandWord(syntax: SyntaxWord): Word[] {
  if (!syntax.parts?.some((part) => part.type === "BraceExpansion")) return [readWord(syntax)];
  let values = [""];
  for (const part of syntax.parts) {
    const isList =
      part.type === "BraceExpansion" && /^\{[\w./,-]*\}$/.test(part.text) && part.text.includes(",");
    if (!isList && (part.type !== "Literal" || /[\\{}]/.test(part.text))) return [readWord(syntax)];
    const choices = isList ? part.text.slice(1, -1).split(",") : [part.text];
    if (values.length * choices.length > MAX_BRACE_WORDS) return [readWord(syntax)];
    values = values.flatMap((value) => choices.map((choice) => value + choice));
  }
  return values.filter(Boolean).map((value) => withPath(literalWord(value)));
}

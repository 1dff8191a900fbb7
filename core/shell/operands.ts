import { posix } from "node:path";
import { FILE_PROGRAMS, type FileProgram } from "./file-programs";
import { type Arguments, findOption, namesIn, readArguments } from "./options";
import { HARMLESS_DEVICE } from "./redirects";
import { isOption, literalWord, programName, type Word } from "./word";

/** A word that names a file. `mention` is a word that looks like a path, given to a program that is not known. */
export interface Operand {
  word: Word;
  use: "list" | "read" | "edit" | "remove" | "mention";
}

const HERE = literalWord(".");
const as = (use: Operand["use"], words: Word[]): Operand[] => words.map((word) => ({ word, use }));
const withValue = ({ text, kind, splits }: Word, value: string): Word => ({
  text,
  value,
  kind,
  splits,
  path: value.startsWith("~/") ? value : undefined,
});

/** Paths in `x`, `--option=x` and curl's `@x`. */
function mentions(words: Word[]): Operand[] {
  const paths = words
    .filter(({ value }) => /[./]/.test(value) && !/\s|:\/\//.test(value))
    .map((word) => (word.path ? word : withValue(word, word.value.replace(/^[\w-]*=@?|^(?:-\w)?@/, ""))));
  return as(
    "mention",
    paths.filter((word) => !isOption(word)),
  );
}

function transfers(program: FileProgram, parsed: Arguments): Operand[] {
  const folder = findOption(parsed, "-t --target-directory")?.value;
  const lone = !folder && parsed.operands.length === 1;
  const sources = folder || lone ? parsed.operands : parsed.operands.slice(0, -1);
  const destination = folder ?? (lone ? HERE : parsed.operands.at(-1));
  if (!destination) return [];
  const inside = sources.map((source): Word => {
    const name = `/${posix.basename(source.value)}`;
    const kind = destination.kind === "literal" ? source.kind : destination.kind;
    return {
      ...destination,
      kind,
      value: destination.value + name,
      path: destination.path && destination.path + name,
    };
  });
  const taken = program.operands === "move" ? as("remove", sources) : [];
  return [...as("read", sources), ...taken, ...as("edit", [destination, ...inside])];
}

function knownOperands(name: string, program: FileProgram, args: Word[]): Operand[] {
  const parsed = readArguments(args, program.valued);
  const valuesOf = (names?: string) =>
    names
      ? parsed.options.flatMap(({ name, value }) => (value && namesIn(names).includes(name) ? value : []))
      : [];
  const named = [...as("read", valuesOf(program.reads)), ...as("edit", valuesOf(program.writes))];
  const { operands: use, patternUnless } = program;
  if (use === "none")
    return program.harmless
      ? named
      : [...named, ...mentions(args.filter(({ value }) => value.includes("@")))];
  if (use === "copy" || use === "move") return transfers(program, parsed);
  const files = parsed.operands.slice(patternUnless && !findOption(parsed, patternUnless) ? 1 : 0);
  if (name === "uniq") return [...as("read", files.slice(0, 1)), ...as("edit", files.slice(1))];
  const inPlace =
    /^(?:sed|g?awk)$/.test(name) && parsed.options.some((option) => /^-[iI]$|^--i/.test(option.name));
  return [
    ...named,
    ...as(inPlace ? "edit" : use, files.length === 0 && program.defaultsToHere ? [HERE] : files),
  ];
}

function findOperands(args: Word[]): Operand[] {
  const rest = args.slice(
    Math.max(
      0,
      args.findIndex(({ value }) => !/^-[HLP]$/.test(value)),
    ),
  );
  const end = rest.findIndex(({ value }) => /^[-(!]/.test(value));
  const starts = end === -1 ? rest : rest.slice(0, end);
  const written = rest.filter((_, index) => /^-(?:fprint|fls)/.test(rest[index - 1]?.value ?? ""));
  const deletes = rest.some(({ value }) => value === "-delete");
  return [...as(deletes ? "edit" : "list", starts.length > 0 ? starts : [HERE]), ...as("edit", written)];
}

function gitOperands(args: Word[]): Operand[] {
  const [subcommand, ...rest] = readArguments(args, "-c -C", true).operands;
  const { operands } = readArguments(rest, "-m --message");
  const name = subcommand?.value ?? "";
  if (/^(?:status|ls-files|ls-tree|check-ignore|commit|add)$/.test(name)) return as("list", operands);
  if (!/^(?:log|diff|show|blame)$/.test(name)) return mentions(args);
  // `HEAD:.env` names a file too.
  return as(
    "read",
    operands.map((word) =>
      word.value.includes(":") ? withValue(word, word.value.replace(/^[^:]*:\/?/, "")) : word,
    ),
  );
}

function allOperands(name: string, args: Word[]): Operand[] {
  const program = FILE_PROGRAMS.get(name);
  if (program) return knownOperands(name, program, args);
  if (name === "find") return findOperands(args);
  if (name === "git") return gitOperands(args);
  if (name !== "dd") return mentions(args);
  const valuesOf = (key: string) =>
    args
      .filter(({ value }) => value.startsWith(key))
      .map((word) => withValue(word, word.value.slice(key.length)));
  return [...as("read", valuesOf("if=")), ...as("edit", valuesOf("of="))];
}

/** The files that a command names, and what it does with each. */
export function operandsOf(words: Word[]): Operand[] {
  if (!words[0]) return [];
  const operands = allOperands(programName(words[0]), words.slice(1));
  return operands.filter(({ word }) => !HARMLESS_DEVICE.test(word.value));
}

import { posix } from "node:path";
import { FILE_PROGRAMS, type FileProgram } from "./file-programs";
import { gitOperands } from "./git-operands";
import { launchOf } from "./launch";
import { as, mentions, type Operand, withValue } from "./operand";
import { type Arguments, findOption, namesIn, readArguments } from "./options";
import { HARMLESS_DEVICE } from "./redirects";
import { GAP, isOption, literalWord, programName, type Word } from "./word";

const HERE = literalWord(".");
/** Certainly a folder that exists, so that things go into it and none takes its place. */
const EXISTING_FOLDER = /^~$|(?:^|\/)\.{0,2}$/;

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
  const takesFolders =
    program.operands === "move" || Boolean(findOption(parsed, "-r -R -a --recursive --archive"));
  const mayBeReplaced = !folder && sources.length === 1 && !EXISTING_FOLDER.test(destination.value);
  return [
    ...as("read", sources),
    ...taken,
    ...as("edit", [destination], takesFolders && mayBeReplaced),
    ...as("edit", inside, takesFolders),
  ];
}

function knownOperands(name: string, program: FileProgram, args: Word[]): Operand[] {
  const parsed = readArguments(args, program.valued, false, program.fullNames);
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

/** The glob of a `-name` test, where all that is acted on must pass it. */
function soughtName(args: Word[]): string | undefined {
  const acts = args.findIndex(({ value }) => /^-(?:delete|exec|ok)/.test(value));
  const place = args.findIndex(({ value }) => value === "-name");
  const isPlain = args.every(
    ({ value, kind }) => kind !== "computed" && !/^(?:-o|-or|-not|!|,)$/.test(value),
  );
  return isPlain && place !== -1 && place < acts ? args[place + 1]?.value : undefined;
}

function findOperands(words: Word[]): Operand[] {
  const args = words.slice(1);
  const rest = args.slice(
    Math.max(
      0,
      args.findIndex(({ value }) => !/^-[HLP]$/.test(value)),
    ),
  );
  const end = rest.findIndex(({ value }) => /^[-(!]/.test(value));
  const starts = end === -1 ? rest : rest.slice(0, end);
  const written = rest.filter((_, index) => /^-(?:fprint|fls)/.test(rest[index - 1]?.value ?? ""));
  // What is done to each file that it finds is done inside the folders that it starts from.
  const uses = (launchOf(words).commands ?? [])
    .filter(([program]) => program && programName(program) !== "find")
    .flatMap(operandsOf)
    .flatMap(({ word, use }) => (word.value.startsWith(GAP) ? use : []));
  const changes =
    rest.some(({ value }) => value === "-delete") || uses.includes("edit") || uses.includes("remove");
  const use = changes ? "edit" : uses.includes("read") ? "read" : "list";
  return [
    ...as(use, starts.length > 0 ? starts : [HERE], changes && (soughtName(rest) ?? true)),
    ...as("edit", written),
  ];
}

/** `perl -pi -e CODE FILE…`, and Ruby's likewise. */
function inPlaceOperands(args: Word[]): Operand[] | undefined {
  const isFile = (word: Word, index: number) =>
    !isOption(word) && !/^-(?:\w*[eE]|[Ir])$/.test(args[index - 1]?.value ?? "");
  // Options after the first file are the script's own.
  const own = args.slice(0, Math.max(0, args.findIndex(isFile)));
  if (!own.some(({ value }) => /^-[\dalnpw]*i/.test(value))) return undefined;
  return [...as("edit", args.filter(isFile)), ...mentions(args.filter(isOption))];
}

function allOperands(name: string, words: Word[]): Operand[] {
  const args = words.slice(1);
  const program = FILE_PROGRAMS.get(name);
  if (program) return knownOperands(name, program, args);
  if (name === "find") return findOperands(words);
  if (name === "git") return gitOperands(args);
  if (name === "perl" || name === "ruby") return inPlaceOperands(args) ?? mentions(args);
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
  const operands = allOperands(programName(words[0]), words);
  return operands.filter(({ word }) => !HARMLESS_DEVICE.test(word.value));
}

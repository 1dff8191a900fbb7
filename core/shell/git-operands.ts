import { as, mentions, type Operand, withValue } from "./operand";
import { type Arguments, findOption, readArguments } from "./options";
import { INPUT_WORDS, isOption, literalWord, type Word } from "./word";

/** Settings whose value git runs, or that bring in others. */
const RUNS_CODE =
  /^(?:alias|include|includeif|filter|credential)\.|(?:command|cmd|fsmonitor|hookspath|pager|editor|external|textconv|driver|program)$/i;

const CHANGES_FILES = /^(?:rm|mv|restore|checkout|config)$/;
/** It is repeated for each operand. */
const MAX_FOLDER_LENGTH = 512;

/** `HEAD:.env`, `:0:.env` and `-L1,5:.env` name a file too. */
const afterRevision = (word: Word) =>
  word.value.includes(":") ? withValue(word, word.value.replace(/^(?::\d|:[^:]*(?=:)|[^:]*):\/?/, "")) : word;

function operandsOfSubcommand(name: string, args: Word[]): Operand[] | undefined {
  if (/^(?:status|ls-files|ls-tree|check-ignore|commit|add)$/.test(name))
    return as("list", readArguments(args, "-m --message").operands);
  if (/^(?:log|diff|show|blame)$/.test(name)) {
    const { operands, options } = readArguments(args, "-L");
    const ranges = name === "log" ? options.flatMap(({ name, value }) => (name === "-L" && value) || []) : [];
    return as("read", [...operands, ...ranges].map(afterRevision));
  }
  if (!CHANGES_FILES.test(name)) return undefined;
  const parsed = readArguments(args, "-s --source");
  const { operands } = parsed;
  if (name === "rm") return as(findOption(parsed, "--cached") ? "list" : "remove", operands);
  if (name === "mv") return [...as("remove", operands.slice(0, -1)), ...as("edit", operands.slice(-1))];
  if (name === "restore")
    return as(
      findOption(parsed, "-S --staged") && !findOption(parsed, "-W --worktree") ? "list" : "edit",
      operands,
    );
  if (name === "config")
    return operands.slice(0, -1).some(({ value }) => RUNS_CODE.test(value))
      ? as("edit", [literalWord(".git/config")])
      : undefined;
  const dashes = args.findIndex(({ value }) => value === "--");
  return dashes === -1 ? undefined : as("edit", args.slice(dashes + 1));
}

function from(folder: Word, word: Word): Word {
  if (word.path || word.value.startsWith("/")) return word;
  const kind = folder.kind === "literal" ? word.kind : folder.kind;
  return {
    ...word,
    kind,
    value: `${folder.value}/${word.value}`,
    path: folder.path && `${folder.path}/${word.value}`,
  };
}

/** Where `-C` leads, if it is given. */
function folderOf({ options }: Arguments): Word | undefined {
  const folders = options.flatMap(({ name, value }) => (name === "-C" && value?.value && value) || []);
  const folder = folders.length > 0 ? folders.reduce(from) : undefined;
  return folder && folder.value.length > MAX_FOLDER_LENGTH ? INPUT_WORDS : folder;
}

export function gitOperands(args: Word[]): Operand[] {
  const own = readArguments(args, "-c -C", true);
  const [subcommand, ...rest] = own.operands;
  const name = subcommand?.value ?? "";
  const named = operandsOfSubcommand(name, rest);
  if (!named) return mentions(args);
  const folder = folderOf(own);
  // `HEAD:path` starts at the repository's root, which may be either folder.
  const operands = named.flatMap((operand) => {
    if (!folder) return operand;
    const moved = { ...operand, word: from(folder, operand.word) };
    return operand.word.text.includes(":") ? [operand, moved] : moved;
  });
  return CHANGES_FILES.test(name)
    ? [...operands, ...mentions(name === "config" ? args : args.filter(isOption))]
    : operands;
}

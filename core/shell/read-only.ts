import { FILE_PROGRAMS, READ_ONLY_GIT } from "./file-programs";
import { readArguments } from "./options";
import type { CommandStep } from "./steps";
import { isOption, type Word } from "./word";

const FIND_TESTS =
  /^-(?:i?name|i?path|i?regex|type|maxdepth|mindepth|size|empty|[acm](?:time|min)|newer|perm|user|group|not|a|and|o|or|prune|print0?|printf|ls|depth|quit|xdev)$/;
const SED_PRINT = /^(?:(?:\d+|\$)(?:,(?:\d+|\$))?p;?)+$/;
const FILE_EDITORS = /^(?:mkdir|touch|rm|rmdir|cp|mv)$/;

/** Nothing about it is decided at run time, and no file's name can turn into an option. */
const isPlain = ({ words, setsVariables, unknown }: CommandStep): boolean =>
  !setsVariables && !unknown && words.every(({ kind }) => kind !== "computed");

const mayBecomeOption = (word: Word) => word.kind === "glob" && /^[-*?[]/.test(word.value);

function isReadOnlyGit(args: Word[]): boolean {
  const [subcommand, ...rest] = args.slice(args[0]?.value === "--no-pager" ? 1 : 0).map(({ value }) => value);
  if (subcommand === "stash") return rest.join(" ") === "list";
  const harmless = READ_ONLY_GIT.get(subcommand ?? "");
  return !!harmless && rest.every((value) => harmless.test(value));
}

/** Whether a command only reads. Where it reads is for the caller to check. */
export function isReadOnly(step: CommandStep): boolean {
  const [program, ...args] = step.words;
  if (!isPlain(step)) return false;
  if (!program) return true;
  const name = program.value;
  if (args.some(mayBecomeOption) && !/^(?:ls|cat|echo|head|tail|wc|grep|stat|du)$/.test(name)) return false;
  if (name === "git") return isReadOnlyGit(args);
  if (name === "find")
    return args.filter(isOption).every(({ value }) => FIND_TESTS.test(value) || /^-\d/.test(value));
  const { harmless, valued } = FILE_PROGRAMS.get(name) ?? {};
  const { options, operands } = readArguments(args, valued);
  if (!harmless || !options.every((option) => harmless.test(option.name))) return false;
  const first = operands[0]?.value ?? "";
  if (name === "cd") return operands.length === 1 && first !== "-" && operands[0]?.kind === "literal";
  // Its `%n` sets a variable.
  if (name === "printf") return !/%[^a-zA-Z%]{0,40}[hjlLtz]{0,9}n|%[^a-zA-Z%]{41}/.test(first);
  if (name === "sed") return SED_PRINT.test(first);
  if (name === "jq") return !/env|ENV|import|include/.test(first);
  if (name === "date") return operands.every(({ value }) => value.startsWith("+"));
  return name !== "uniq" || (operands.length <= 1 && operands[0]?.kind !== "glob");
}

/** Whether a command only creates, copies, moves or removes the files that it names. */
export function onlyEditsFiles(step: CommandStep): boolean {
  const [program, ...args] = step.words;
  const plainOption = ({ value }: Word) => /^-[pfrRvn]+$|^--$/.test(value);
  return isPlain(step) && FILE_EDITORS.test(program?.value ?? "") && args.filter(isOption).every(plainOption);
}

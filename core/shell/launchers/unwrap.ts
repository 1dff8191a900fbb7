import { findOption, readArguments } from "../options";
import type { Word } from "../word";
import { COMPUTED_ARGUMENTS, joinWords, type Launch, RUNS_OTHERS, spelling } from "./launcher";
import type { Wrapper } from "./wrappers";

const mayShift = (word: Word) => word.splits || word.kind === "glob";

const withoutVersion = (command: Word[]): Word[] =>
  command.map((word, index) =>
    index === 0 && word.value.lastIndexOf("@") > 0
      ? { ...word, value: word.value.replace(/(?!^)@[^@/]*$/, "") }
      : word,
  );

export function unwrap(wrapper: Wrapper, args: Word[]): Launch {
  const own = readArguments(args, wrapper.valued, true);
  if (findOption(own, "--help --version") ?? findOption(own, wrapper.inert ?? "")) return {};
  let rest = own.operands.slice(own.operands[0]?.value === "-" ? 1 : 0).slice(wrapper.operands ?? 0);
  // Some take more options after their operand, as in `flock FILE -c SCRIPT`.
  const later = wrapper.operands && wrapper.script ? readArguments(rest, wrapper.valued, true) : undefined;
  rest = later?.operands ?? rest;
  const start = wrapper.takesVariables ? rest.findIndex(({ value }) => !value.includes("=")) : 0;
  const command = start === -1 ? [] : rest.slice(start);
  const leading = args.slice(0, args.length - command.length);
  const scriptOptions = wrapper.script ?? "";
  const script = (findOption(own, scriptOptions) ?? (later && findOption(later, scriptOptions)))?.value;
  const launch: Launch = {
    variables: start === -1 ? rest : rest.slice(0, start),
    directory: findOption(own, wrapper.directory ?? "")?.value,
    transparent: command.length > 0 && wrapper.harmless?.test(spelling(leading)),
    exactOnly: wrapper.exactOnly ? RUNS_OTHERS : undefined,
    unknown: leading.some(mayShift) ? COMPUTED_ARGUMENTS : undefined,
  };
  if (script) {
    // `env -S` splits its text by rules of its own.
    if (wrapper.directory && /^\s*-|\\/.test(script.value)) launch.unknown = COMPUTED_ARGUMENTS;
    return { ...launch, scripts: [joinWords([script, ...command])] };
  }
  if (command.length === 0) return { ...launch, runsInput: wrapper.opensShell };
  launch.commands = [wrapper.takesVersion ? withoutVersion(command) : command];
  if (wrapper.joins) launch.scripts = [joinWords(command)];
  return launch;
}

import type { Call, CommandAction } from "../../action/action";
import { placeOf } from "../../action/paths";
import { quoteWords } from "../../shell/quote";
import { type LayOut, linesOf, type Shape } from "../layout";
import type { LazyBlock } from "../lines";

export function commandBlock(action: CommandAction, call: Call): LazyBlock {
  const notes = [
    action.directory !== placeOf(call).root && `Runs in ${action.directory}`,
    action.tty && "Stays open for typed input",
  ];
  return {
    look: "code",
    runs: true,
    language: action.dialect === "posix" ? "bash" : "powershell",
    note: notes.filter(Boolean).join(" · ") || undefined,
    lines: linesOf(action.command),
  };
}

export function commandShape({ input }: Call): Record<string, Shape> {
  const key = input.command === undefined || input.command === null ? "cmd" : "command";
  return { [key]: Array.isArray(input[key]) ? ["string"] : "string", description: "string" };
}

const isWords = (value: unknown): value is string[] =>
  Array.isArray(value) && value.length > 0 && value.every((word) => typeof word === "string");

const prefixBlock = (words: string[]): LazyBlock => ({
  look: "code",
  label: "The agent suggests a rule for commands that start with",
  lines: linesOf(quoteWords(words)),
});

export const layOutCommand: LayOut<"command"> = (action, call) => {
  const prefix = isWords(call.input.prefix_rule) ? call.input.prefix_rule : undefined;
  return {
    title: action.dialect === "posix" ? "Run a command" : "Run a PowerShell command",
    gist: action.command,
    blocks: () => [commandBlock(action, call), ...(prefix ? [prefixBlock(prefix)] : [])],
    claim: action.description,
    shows: { ...commandShape(call), ...(prefix && { prefix_rule: ["string"] }) },
  };
};

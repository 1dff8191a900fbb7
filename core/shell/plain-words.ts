import { parse } from "unbash";
import { isCheapToParse } from "./parse-cost";

const MAX_LENGTH = 8192;
const QUOTING = ["Literal", "SingleQuoted"];

/** The words of a script that is one command with nothing to expand, assign or redirect. */
export function plainWords(text: string): string[] | undefined {
  if (text.length > MAX_LENGTH || /[~`$]/.test(text) || !isCheapToParse(text)) return undefined;
  const { commands, errors } = parse(text);
  const [statement] = commands;
  if (errors?.length || commands.length !== 1 || !statement || statement.background) return undefined;
  const { command } = statement;
  if (command.type !== "Command" || !command.name || command.prefix.length > 0) return undefined;
  const words: string[] = [];
  for (const word of [command.name, ...command.suffix]) {
    if (word.type !== "Word") return undefined;
    if (word.parts?.some((part) => part.type !== "DoubleQuoted" && !QUOTING.includes(part.type)))
      return undefined;
    words.push(word.value);
  }
  return words;
}

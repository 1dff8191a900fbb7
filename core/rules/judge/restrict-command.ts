import { isReadOnly } from "../../shell/read-only";
import { withoutOptions, withPlainName } from "../../shell/readings";
import type { CommandStep } from "../../shell/steps";
import type { Word } from "../../shell/word";
import { type CommandIndex, matchesPrefix, matchesText } from "../command-index";
import type { Budget } from "../rule";
import { marksOfCommand, marksOfText } from "./guarded";
import type { Context, Judgement } from "./judgement";

function matchReading(index: CommandIndex, words: Word[], judgement: Judgement, budget: Budget): string {
  const text = words.map(({ value }) => value).join(" ");
  budget.spend(words.length * 4);
  for (const rule of index.candidates(text, budget)) {
    const { target } = rule;
    if (target.kind === "prefix" ? matchesPrefix(target, words) : matchesText(target, text))
      judgement.matched.push(rule);
  }
  if (words.some(({ kind }) => kind !== "literal"))
    judgement.possible.push(...index.possible(words, text, budget));
  return text;
}

/** Adds the command rules that a piece of text matches as it is written. */
function matchWritten(index: CommandIndex, text: string, judgement: Judgement, budget: Budget): void {
  for (const rule of index.candidates(text, budget)) {
    if (rule.target.kind === "command" && matchesText(rule.target, text)) judgement.matched.push(rule);
  }
}

/** Adds the deny, ask and review rules that a command meets, in any way of reading it. */
export function restrictCommand(
  step: CommandStep,
  judgement: Judgement,
  { restricting, budget }: Context,
): void {
  const plain = withPlainName(step.words);
  for (const { commands } of restricting) {
    if (commands.sample.length === 0) continue;
    const text = matchReading(commands, step.words, judgement, budget);
    if (step.text !== text) matchWritten(commands, step.text, judgement, budget);
    if (step.bareText !== step.text) matchWritten(commands, step.bareText, judgement, budget);
    if (plain !== step.words) matchReading(commands, plain, judgement, budget);
    if (!commands.continues(plain.slice(0, 1))) continue;
    const readings = withoutOptions(plain, (start) => commands.continues(start));
    if (!readings) judgement.possible.push(...commands.sample);
    for (const words of readings ?? []) matchReading(commands, words, judgement, budget);
  }
  judgement.marks.push(...marksOfCommand(plain));
  const named = marksOfText(step.text);
  if (named.length > 0 && mayActOnText(step, plain)) judgement.marks.push(...named);
}

/** Whether a program might treat its arguments as code, or reveal a token through them. */
const mayActOnText = (step: CommandStep, [program]: Word[]): boolean =>
  step.words.some(({ text, kind }) => kind === "computed" && text.includes("COUNTERSIGN_TOKEN")) ||
  (step.inner.length === 0 &&
    !isReadOnly(step) &&
    !/^(?:git|gh|cat|cp|echo|printf|grep|rg|jq|diff)$/.test(program?.value ?? ""));

/** Adds the rules that name a pipeline, a list or a redirection as a whole. */
export function restrictCompounds(
  texts: string[],
  judgement: Judgement,
  { restricting, budget }: Context,
): void {
  if (restricting.every(({ compounds }) => compounds.length === 0)) return;
  const rules = restricting.flatMap(({ compounds }) => compounds);
  for (const written of texts) {
    budget.spend((rules.length + 4) * written.length);
    const spaced = written
      .replace(/[|&;]+/g, (operator) => (operator === ";" ? "; " : ` ${operator} `))
      .replace(/\s+/g, " ");
    judgement.matched.push(
      ...rules.filter(({ target }) => matchesText(target, written) || matchesText(target, spaced)),
    );
  }
}

import type { CommandAction, TerminalInputAction } from "../../action/action";
import { analyse } from "../../shell/analyse";
import { flatten, type Script, type Step } from "../../shell/steps";
import { programName } from "../../shell/word";
import { exactRule, knowledgeForCommand, ruleForCommand, whyNoPrefixRule } from "./cover-command";
import { type FileUse, usesOf, usesOfStep } from "./file-use";
import { coverFile, restrictFile, writes } from "./files";
import { marksOfText } from "./guarded";
import { blankJudgement, type Context, type Cover, coverBy, type Judgement } from "./judgement";
import { restrictCommand, restrictCompounds } from "./restrict-command";

const PLAIN_IN_ANY_SHELL = /^[\w ./:=-]*$/;
const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl|php|deno|bun|ed|ex|patch)$/;

const anyCommandRule = ({ restricting }: Context) => restricting.flatMap(({ commands }) => commands.sample);

/** Adds whatever restricts a step or anything that it runs. Gives the files that the step itself names. */
function restrictStep(step: Step, judgement: Judgement, context: Context, deep: boolean): FileUse[] {
  context.budget.spend(200 + step.text.length);
  const files = usesOfStep(step, context.place);
  for (const file of files) restrictFile(file, judgement, context);
  if (step.unknown) {
    judgement.possible.push(...anyCommandRule(context));
    judgement.note ??= step.unknown;
  }
  if (step.kind !== "command") return files;
  restrictCommand(step, judgement, context);
  if (deep) for (const inner of step.inner) restrictStep(inner, judgement, context, true);
  return files;
}

export function judgeStep(step: Step, dialect: CommandAction["dialect"], context: Context): Judgement[] {
  const judgement = blankJudgement(step.text, step.span);
  if (step.kind !== "command") {
    const covers = restrictStep(step, judgement, context, false).map((file) => coverFile(file, context));
    const cover = covers.every(Boolean)
      ? (covers.find((each) => each?.by !== "rule") ?? covers[0])
      : undefined;
    judgement.cover = cover?.by === "rule" ? { by: "file-rule", rule: cover.rule } : cover;
    if (step.kind === "construct") judgement.note = step.note;
    return [judgement];
  }
  const files = restrictStep(step, judgement, context, false);
  judgement.cover = ruleForCommand(step, files, dialect, context);
  if (!judgement.cover && step.transparent && !step.unknown && step.inner.length > 0) {
    const parts = step.inner.flatMap((inner) => judgeStep(inner, dialect, context));
    for (const part of parts) {
      part.span = step.span;
      part.matched.push(...judgement.matched);
      part.possible.push(...judgement.possible);
      part.marks.push(...judgement.marks);
    }
    return parts;
  }
  for (const inner of step.inner) restrictStep(inner, judgement, context, true);
  if (dialect === "posix") judgement.cover ??= knowledgeForCommand(step, files, context);
  if (!judgement.cover)
    judgement.note ??= whyNoPrefixRule(step) ?? (step.setsVariables ? "It sets a variable." : undefined);
  return [judgement];
}

/** What restricts the script as a whole, rather than one of its steps. */
function judgeWhole(text: string, script: Script, context: Context): Judgement {
  const whole = blankJudgement(text.length > 200 ? `${text.slice(0, 200)}…` : text, {
    start: 0,
    end: text.length,
  });
  restrictCompounds(script.compounds, whole, context);
  if (script.unreadable) {
    whole.note = script.unreadable;
    whole.unchecked = context.rules.restricting.pathReviews;
    whole.possible.push(...anyCommandRule(context));
    whole.marks.push(...marksOfText(text), {
      name: "unreadable command",
      explanation: `The command needs a person. ${script.unreadable}`,
      holdsAtGate: context.rules.restricting.hasPathRules,
    });
  }
  if (script.values.length === 0 && script.inputs.length === 0) return whole;
  const steps = flatten(script.steps);
  const runsCode = steps.some(
    (step) => step.kind === "command" && step.words[0] && INTERPRETER.test(programName(step.words[0])),
  );
  if (runsCode) whole.marks.push(...script.inputs.flatMap(marksOfText));

  // Where a file's name is computed, it may be any text that the script put in a variable.
  const computed =
    script.values.length > 0 && (text.includes("$") || text.includes("`"))
      ? steps
          .flatMap((step) => usesOfStep(step, context.place))
          .filter(({ doubtful, use }) => doubtful && use !== "list")
      : [];
  const guesses = blankJudgement("");
  for (const use of new Set(computed.map((file) => (writes(file) ? "edit" : "read")))) {
    for (const { word, directories } of script.values) {
      for (const file of usesOf({ word, use }, directories, context.place))
        restrictFile(file, guesses, context);
    }
  }
  whole.possible.push(...guesses.matched, ...guesses.possible);
  whole.marks.push(...guesses.marks);
  return whole;
}

function judgeScript(
  text: string,
  script: Script,
  dialect: CommandAction["dialect"],
  context: Context,
  parts: Judgement[],
): void {
  for (const step of script.steps) parts.push(...judgeStep(step, dialect, context));
  const whole = judgeWhole(text, script, context);
  if (script.steps.length === 0 || whole.matched.length + whole.possible.length + whole.marks.length > 0)
    parts.push(whole);
}

const withUnknownStep = (script: Script, text: string, note: string): Script => ({
  ...script,
  steps: [...script.steps, { kind: "construct", text, note, unknown: note }],
});

/** Adds to `parts` as it goes, so that a deny stands even if the rest turns out too large to check. */
export function judgeCommand(
  action: CommandAction,
  context: Context,
  parts: Judgement[],
  wholeTool?: Cover,
): void {
  const { command, dialect, directory } = action;
  // On Windows, Codex reports PowerShell under the name Bash.
  const isPosix = dialect === "posix" && !(context.place.windows && context.call.session.agent === "codex");
  const recalled = isPosix && context.recall?.(action, context);
  if (recalled) parts.push(...recalled);
  else {
    let script = analyse(command, context.place, directory);
    if (!isPosix && !PLAIN_IN_ANY_SHELL.test(command))
      script = withUnknownStep(script, command, "PowerShell's syntax is not read.");
    judgeScript(command, script, dialect, context, parts);
    if (script.unreadable) return;
  }
  if (parts.every((part) => part.cover?.by === "rule")) return;
  const cover = wholeTool ?? coverBy(exactRule(command.trim(), dialect, context));
  if (cover) for (const part of parts) if (part.cover?.by !== "rule") part.cover = cover;
}

/** Typed text may reach a shell, so deny and ask rules read it as a command. No command rule allows it. */
export function judgeTerminalInput(
  { text, directory }: TerminalInputAction,
  context: Context,
  parts: Judgement[],
): void {
  // Ctrl-C and Ctrl-D alone only stop things.
  const typed = text === "\u0003" || text === "\u0004" ? "" : text.replace(/\r/g, "\n");
  let script = analyse(typed, context.place, directory);
  const unfinished = typed !== "" && (!typed.endsWith("\n") || typed.endsWith("\\\n"));
  if (unfinished || /[^\P{Cc}\n]|![^\s=]|^\^/mu.test(typed)) {
    script = withUnknownStep(script, text, "It is part of a line, or edits or recalls one.");
  }
  judgeScript(typed, script, "posix", context, parts);
  for (const part of parts) part.cover = undefined;
}

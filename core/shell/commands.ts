import { posix } from "node:path";
import type { Assignment, Command } from "unbash";
import { countPieces, descend, locate, type Scope } from "./context";
import { changeDirectory, eitherDirectory } from "./directories";
import { launchOf } from "./launch";
import type { Launch } from "./launchers/launcher";
import { readRedirects } from "./redirects";
import type { CommandStep } from "./steps";
import { holdsCommand, holdsShellCode, isHarmless } from "./variables";
import { expandWord, GAP, isOption, literalWord, readWord, type Word } from "./word";

const READS_INTO_VARIABLES = /^(?:read|mapfile|readarray|getopts|printf|set)$/;
const HOME: Word = { ...literalWord("~"), path: "~" };

function assignmentWord({ text, name, value }: Assignment): Word {
  const word = value.type === "Word" ? readWord(value) : { value: GAP, kind: "computed" as const };
  const path = "path" in word ? word.path : undefined;
  return {
    text,
    value: `${name}=${word.value}`,
    kind: word.kind === "computed" ? "computed" : "literal",
    path,
  };
}

function splitVariable(word: Word): [name: string, value: Word] {
  const equals = word.value.indexOf("=");
  return [word.value.slice(0, equals), { ...word, value: word.value.slice(equals + 1) }];
}

export function noteValue({ analysis }: Scope, word: Word): void {
  analysis.setsText ||=
    !/^-?\d*$/.test(word.value) && !/^(?:\w+=)?(?:\$\(\(.*\)\)|\{\d+\.\.\d+\})$/.test(word.text);
  analysis.script.values.push({ word, directories: analysis.directories });
}

function runScript(scope: Scope, step: CommandStep, script: Word): void {
  if (script.kind !== "literal") step.unknown ??= "The script that it runs is computed.";
  scope.analysis.readScript(script.value.replaceAll(GAP, "$_"), scope);
}

function setVariables(scope: Scope, step: CommandStep, variables: Word[]): void {
  for (const [name, value] of variables.map(splitVariable)) {
    noteValue(scope, value);
    if (holdsShellCode(name)) step.unknown ??= "It sets a variable that is run as code.";
    if (holdsCommand(name)) runScript(scope, step, value);
  }
}

function follow(scope: Scope, step: CommandStep, launch: Launch, input?: Word): void {
  const { analysis } = scope;
  const { file, directory } = launch;
  setVariables(scope, step, launch.variables ?? []);
  if (directory) analysis.directories = changeDirectory(analysis.directories, directory, analysis.place);
  if (launch.arithmetic) {
    analysis.arithmetic.push(step);
    analysis.setsText ||= step.words.some(({ text }) => /\$[(\d_@*]|[`[]|\b[A-Z_]/.test(text));
  }
  for (const words of launch.commands ?? []) {
    const text = words
      .map((word) => word.text)
      .filter(Boolean)
      .join(" ");
    if (words.length > 0)
      addCommand(scope, { text, bareText: text, words, hasHeredoc: step.hasHeredoc }, [], input);
  }
  for (const script of launch.scripts ?? []) runScript(scope, step, script);
  const isStream =
    file && /^\0$|^\/+(?:dev|proc)\/|(?:^|\/)(?:stdin|fd\/\d+)$/.test(posix.normalize(file.value));
  if (launch.runsInput && input) runScript(scope, step, input);
  else if (launch.runsInput || isStream || file?.splits)
    step.unknown ??= "It runs whatever text is sent to it.";
  else if (file && analysis.writtenFiles.has(posix.basename(file.value))) {
    step.unknown ??= "It runs a file that the same command writes.";
  }
}

type Written = Pick<CommandStep, "text" | "bareText" | "words" | "span" | "hasHeredoc" | "exactOnly">;

function addCommand(scope: Scope, written: Written, variables: Word[], input?: Word): void {
  const { analysis } = scope;
  const { directories } = analysis;
  const { words } = written;
  countPieces(scope, (words.length + 4) * directories.length + (written.text.length >> 8));
  const launch = launchOf(words);
  const setsVariables = !variables.map(splitVariable).every(([name, { value }]) => isHarmless(name, value));
  const exactOnly = written.exactOnly ?? launch.exactOnly;
  const step: CommandStep = {
    kind: "command",
    text: written.text,
    bareText: written.bareText,
    span: written.span,
    words,
    hasHeredoc: written.hasHeredoc,
    setsVariables,
    directories,
    inner: [],
    transparent: !!launch.transparent && !setsVariables && !exactOnly,
    exactOnly,
    unknown: launch.unknown,
  };
  scope.steps.push(step);
  const inside: Scope = { analysis, steps: step.inner, source: "", outermost: false, depth: scope.depth + 2 };
  setVariables(inside, step, variables);
  follow(inside, step, launch, input);
  analysis.directories = eitherDirectory(directories, analysis.directories);
  noteEffects(scope, words);
}

/** What a command changes for those after it. */
function noteEffects({ analysis }: Scope, words: Word[]): void {
  const name = words[0]?.value ?? "";
  const args = words.slice(1);
  analysis.setsText ||= READS_INTO_VARIABLES.test(name) && (name !== "printf" || args.some(isOption));
  if (name === "tee") for (const { value } of args) analysis.writtenFiles.add(posix.basename(value));
  if (name !== "cd" && name !== "pushd" && name !== "popd") return;
  const target = args.find((word) => !isOption(word)) ?? (name === "cd" ? HOME : undefined);
  analysis.directories = changeDirectory(analysis.directories, target, analysis.place);
}

/** The words as written, with the spaces between them but without redirections or line continuations. */
function writtenText({ source }: Scope, nodes: { pos: number; end: number; text: string }[]): string {
  let text = "";
  let previousEnd: number | undefined;
  for (const node of nodes) {
    const gap = previousEnd === undefined ? "" : source.slice(previousEnd, node.pos);
    text += (gap === " " || /^[ \t]*$/.test(gap) ? gap : " ") + node.text;
    previousEnd = node.end;
  }
  return text;
}

export function readCommand(scope: Scope, node: Command): void {
  const assignments = node.prefix.filter((item) => item.type === "Assignment");
  const written = node.name ? [node.name, ...node.args] : [];
  countPieces(scope, written.length >> 1);
  const words: Word[] = [];
  for (const item of written)
    words.push(...(item.type === "Word" ? expandWord(item) : [assignmentWord(item)]));
  const redirected = descend(scope, 0);
  redirected.steps = [];
  const input = readRedirects(redirected, node.redirects);
  const { text: whole, span } = locate(scope, node);
  if (node.redirects.length > 0) scope.analysis.script.compounds.push(whole);
  const hasBraces = written.some(
    (item) => item.type === "Word" && item.parts?.some(({ type }) => type === "BraceExpansion"),
  );
  const bareText = writtenText(scope, written);
  const command: Written = {
    text: assignments.length > 0 ? writtenText(scope, [...assignments, ...written]) : bareText,
    bareText,
    span,
    words,
    hasHeredoc: node.redirects.some(({ type }) => type !== "Redirect"),
    exactOnly: hasBraces ? "It uses brace expansion." : undefined,
  };
  if (command.text) addCommand(scope, command, assignments.map(assignmentWord), input);
  scope.steps.push(...redirected.steps);
}

import { type AndOr, forEachChild, type ParsedScript, parse, type SyntaxNode } from "unbash";
import type { Place } from "../action/paths";
import { readCommand } from "./commands";
import { HIDDEN_CODE, inspect, UNPARSED } from "./constructs";
import {
  type Analysis,
  addConstruct,
  countPieces,
  descend,
  locate,
  MAX_COMMAND_LENGTH,
  type Scope,
  TooComplex,
} from "./context";
import { eitherDirectory, UNKNOWN_DIRECTORY } from "./directories";
import { isCheapToParse } from "./parse-cost";
import type { Script } from "./steps";
import { GAP } from "./word";

function visitChildren(node: SyntaxNode, scope: Scope): void {
  forEachChild(node, (child) => visit(child, scope));
}

/** Visits a node that may fail, be skipped or run in a subshell, so that its `cd` may not count. */
function visitUncertain(scope: Scope, visitNode: () => void): void {
  const { analysis } = scope;
  const before = analysis.directories;
  visitNode();
  analysis.directories = eitherDirectory(before, analysis.directories);
}

/** After `cd x &&` the folder is certain. After any `||` it no longer is. */
function visitList({ commands, operators }: AndOr, scope: Scope): void {
  const { analysis } = scope;
  const firstOr = operators.indexOf("||");
  let seen = analysis.directories;
  for (const [index, command] of commands.entries()) {
    if (firstOr !== -1 && index > firstOr) analysis.directories = seen;
    visit(command, scope);
    seen = eitherDirectory(seen, analysis.directories);
  }
  analysis.directories = seen;
}

/** A `cd` that can run again and again may lead anywhere. */
function visitRepeated(node: SyntaxNode, scope: Scope): void {
  const { analysis } = scope;
  const before = analysis.directories.length;
  visitChildren(node, scope);
  if (analysis.directories.length === before) return;
  analysis.directories = eitherDirectory(analysis.directories, [UNKNOWN_DIRECTORY]);
  addConstruct(scope, node, "It changes directory in a loop or function.");
}

function visitScript(node: ParsedScript, scope: Scope): void {
  if (node.errors?.length) scope.analysis.script.unreadable ??= UNPARSED;
  visitChildren(
    node,
    node.source === undefined ? scope : { ...scope, source: node.source, outermost: false },
  );
}

function visit(node: SyntaxNode, outer: Scope): void {
  if (node.type === "Word" && !node.parts) return;
  const scope = descend(outer);
  const { analysis } = scope;
  countPieces(scope, 1);
  inspect(node, scope);
  switch (node.type) {
    case "Script":
      visitScript(node, scope);
      break;
    case "Statement":
      if (node.background) addConstruct(scope, node, "It runs in the background.");
      visitUncertain(scope, () => visit(node.command, outer));
      break;
    case "AndOr":
      analysis.script.compounds.push(locate(scope, node).text);
      visitList(node, scope);
      break;
    case "Pipeline":
      analysis.script.compounds.push(locate(scope, node).text);
      for (const command of node.commands) visitUncertain(scope, () => visit(command, scope));
      break;
    case "Command":
      // Its substitutions run first, in the folder as it was.
      visitChildren(node, scope);
      readCommand(scope, node);
      break;
    case "Subshell":
    case "ProcessSubstitution": {
      const before = analysis.directories;
      visitChildren(node, scope);
      analysis.directories = before;
      break;
    }
    case "For":
    case "ArithmeticFor":
    case "While":
    case "Function":
      visitRepeated(node, scope);
      break;
    default:
      visitChildren(node, scope);
  }
}

function readScript(text: string, scope: Scope): void {
  countPieces(scope, scope.outermost ? 0 : text.length >> 6);
  if (!isCheapToParse(text)) throw new TooComplex("It has too many parts to check.");
  const inner = descend(scope, 0);
  inner.source = text;
  visit(parse(text), inner);
}

function analyseAfresh(command: string, place: Place, directory: string): Script {
  const script: Script = { steps: [], compounds: [], values: [], inputs: [] };
  if (command.length > MAX_COMMAND_LENGTH) return { ...script, unreadable: "It is too long to check." };
  const analysis: Analysis = {
    script,
    place,
    directories: [directory],
    piecesRead: 0,
    setsText: false,
    arithmetic: [],
    writtenFiles: new Set(),
    readScript,
  };
  if (command.includes(GAP)) script.unreadable = "It holds a NUL character.";
  try {
    readScript(command.replaceAll(GAP, ""), {
      analysis,
      steps: script.steps,
      source: "",
      outermost: !script.unreadable,
      depth: 0,
    });
  } catch (error) {
    script.unreadable = error instanceof TooComplex ? error.message : UNPARSED;
  }
  if (analysis.setsText) for (const step of analysis.arithmetic) step.unknown ??= HIDDEN_CODE;
  const { directories, writtenFiles, arithmetic } = analysis;
  script.affectsOthers = directories.length > 1 || writtenFiles.size > 0 || arithmetic.length > 0;
  return script;
}

let latest: { command: string; place: Place; directory: string; script: Script } | undefined;

const isSamePlace = (one: Place, other: Place) =>
  (Object.keys(one) as (keyof Place)[]).every((key) => one[key] === other[key]);

/**
 * Everything that a shell command would run, as far as its text tells. Never throws. Rules, risks and proposals
 * each ask about a call in turn, so they share the answer and must not change it.
 */
export function analyse(command: string, place: Place, directory: string): Script {
  if (latest?.command !== command || latest.directory !== directory || !isSamePlace(latest.place, place))
    latest = { command, place, directory, script: analyseAfresh(command, place, directory) };
  return latest.script;
}

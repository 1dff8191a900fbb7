import type { ParameterExpansionPart, SyntaxNode } from "unbash";
import { noteValue } from "./commands";
import { addConstruct, locate, type Range, type Scope } from "./context";
import { readRedirects } from "./redirects";
import { steersPrograms } from "./variables";
import { expandWord } from "./word";

export const UNPARSED = "It cannot be parsed.";
export const HIDDEN_CODE = "It evaluates a variable's text, which can run a command.";

const CONSTRUCT_NOTES: Partial<Record<SyntaxNode["type"], string>> = {
  Subshell: "It uses a subshell.",
  BraceGroup: "It uses a command group.",
  Function: "It defines a function.",
  Coproc: "It starts a coprocess.",
  Select: "It uses a select menu.",
  Case: "It uses a case statement.",
  TestCommand: "It uses a [[ test.",
  CommandExpansion: "It uses the output of another command.",
  ArithmeticCommandExpansion: "It uses the output of another command.",
  ProcessSubstitution: "It uses process substitution.",
};

/** Bash evaluates a variable's text as arithmetic too, and `a[$(…)]` in it runs a command. */
function addArithmetic(scope: Scope, range: Range, expression: string): void {
  const outside = expression.replace(/\b(?:RANDOM|SECONDS)\b/g, "");
  const usesOutsideText = /\$[({]?[\d@*!]|\$\(|[`'"\\]|\b[A-Z_]|\$\{[^}]*[^\w}#@[\]]/.test(outside);
  const step = addConstruct(
    scope,
    range,
    usesOutsideText ? HIDDEN_CODE : "It uses arithmetic.",
    usesOutsideText,
  );
  if (/[a-z]/.test(expression)) scope.analysis.arithmetic.push(step);
}

function inspectParameter(node: ParameterExpansionPart, scope: Scope): void {
  const { operation, index, prefix } = node;
  const listsKeys = index?.text === "@" || index?.text === "*";
  const isPrompt = operation?.type === "Transform" && operation.operand.text.includes("P");
  if ((prefix === "!" && !listsKeys) || isPrompt || operation?.type === "Unknown")
    addConstruct(scope, node, HIDDEN_CODE, true);
  if (index && !listsKeys) addArithmetic(scope, node, index.text);
  if (operation?.type === "Slice")
    addArithmetic(scope, node, `${operation.offset.text} ${operation.length?.text ?? ""}`);
  if (operation?.type !== "Default") return;
  scope.analysis.setsText ||= operation.operator.endsWith("=");
  // Inside double quotes, single quotes here protect nothing.
  if (/'/.test(operation.operand.text) && /\$\(|`/.test(operation.operand.text))
    addConstruct(scope, node, HIDDEN_CODE, true);
}

/** Notes what a node itself means, before its children are visited. */
export function inspect(node: SyntaxNode, scope: Scope): void {
  const { analysis } = scope;
  const note = CONSTRUCT_NOTES[node.type];
  if (note) addConstruct(scope, node, note);
  switch (node.type) {
    case "CommandExpansion":
    case "ArithmeticCommandExpansion":
    case "ProcessSubstitution":
      if (!node.script) analysis.script.unreadable ??= UNPARSED;
      break;
    case "Redirected":
      readRedirects(scope, node.redirects);
      break;
    case "HereDoc":
      if (node.delimiter?.quoted || !node.body.text.includes("\\\n")) break;
      if (joinsLines(node.body.text, node.delimiter?.value))
        addConstruct(scope, node, "Its heredoc joins lines into shell syntax.", true);
      break;
    case "ParameterExpansion":
      inspectParameter(node, scope);
      break;
    case "ArithmeticExpansion":
      addArithmetic(scope, node, node.text.slice(2));
      break;
    case "ArithmeticCommand":
      addArithmetic(scope, node, node.body);
      break;
    case "ArithmeticFor":
      addArithmetic(
        scope,
        node,
        scope.source.slice(node.pos + "for".length, node.body.pos).replace(/\bdo\s*$/, ""),
      );
      break;
    case "Assignment":
      if (node.index) addArithmetic(scope, node, node.index.text);
      break;
    case "ArrayValue":
      for (const word of node.elements.flatMap(expandWord)) noteValue(scope, word);
      if (node.elements.some(({ text }) => text.startsWith("[")))
        addArithmetic(scope, node, locate(scope, node).text);
      break;
    case "TestBinary":
      if (/^-(?:eq|ne|[lg][te])$/.test(node.operator)) {
        addArithmetic(scope, node, `${node.left.text} ${node.right.text}`.replaceAll('"', ""));
      }
      break;
    case "TestUnary":
      if (/^-[vR]$/.test(node.operator) && !/^\w+$/.test(node.operand.text))
        addConstruct(scope, node, HIDDEN_CODE, true);
      break;
    case "For":
    case "Select":
      analysis.setsText ||= !node.wordlist || node.type === "Select";
      for (const word of node.wordlist?.flatMap(expandWord) ?? []) noteValue(scope, word);
      if (node.wordlist?.some(({ text }) => text.includes("$")))
        addConstruct(scope, node.name, "Its loop runs over computed words.");
      if (steersPrograms(node.name.value))
        addConstruct(scope, node.name, "It changes which programs run.", true);
      break;
  }
}

/** Whether a backslash at the end of a line splits a `$(` or the closing word, which the shell joins again. */
const joinsLines = (body: string, delimiter = ""): boolean =>
  body.includes("$\\\n") ||
  body
    .replaceAll("\\\n", "")
    .split("\n")
    .some((line) => line.replace(/^\t+/, "") === delimiter);

import { RuleSyntaxError } from "../../rules/target";
import { assign, evaluate, evaluateList, innerScope, type Scope } from "./expressions";
import { standardFunctions } from "./library";
import { applyOperator } from "./operators";
import { inside, type Node, parseStarlark, splitAt } from "./syntax";
import {
  bindArguments,
  type Callable,
  fail,
  isTruthy,
  itemsOf,
  Meter,
  StarlarkError,
  Tuple,
  type Value,
} from "./values";

const BASE_STEPS = 100_000;
const MAX_CALL_DEPTH = 16;

/** How a statement left its block early. */
type Exit = "break" | "continue" | { returned: Value } | undefined;

function define([, name, list, ...tail]: Node[], scope: Scope): void {
  const body = tail.at(-1);
  if (!name || !list || body?.type !== "Body") fail("unsupported kind of function");
  const groups = splitAt(inside(list), ",");
  const starred = (stars: string) => groups.find(([first]) => first?.type === stars)?.[1]?.text;
  const [rest, keywords] = [starred("*"), starred("**")];
  const plain = groups.filter(([first]) => first?.type === "VariableName");
  const names = plain.map(([first]) => first?.text ?? "");
  const defaults = plain.map((group) =>
    group.at(-2)?.text === "=" ? evaluate(group.at(-1), scope) : undefined,
  );

  scope.variables.set(name.text, (positional, named) => {
    scope.run.meter.charge((names.length + 4) * (named.size + 1));
    const extra = new Map(keywords ? [...named].filter(([key]) => !names.includes(key)) : []);
    const own = new Map([...named].filter(([key]) => !extra.has(key)));
    const variables = bindArguments(names, rest ? positional.slice(0, names.length) : positional, own);
    for (const [index, parameter] of names.entries()) {
      const fallback = defaults[index];
      if (!variables.has(parameter))
        variables.set(parameter, fallback === undefined ? fail(`${parameter} is missing`) : fallback);
    }
    if (rest) variables.set(rest, new Tuple(positional.slice(names.length)));
    if (keywords) variables.set(keywords, extra);
    if (++scope.run.calls > MAX_CALL_DEPTH) fail("functions call each other too deeply");
    const exit = execute(body, innerScope(scope, variables));
    scope.run.calls--;
    return typeof exit === "object" ? exit.returned : null;
  });
}

function loop(nodes: Node[], scope: Scope): Exit {
  const position = nodes.findIndex(({ type }) => type === "in");
  const body = nodes.at(-1);
  if (!body || nodes.some(({ type }) => type === "else")) fail("unsupported kind of loop");
  for (const item of itemsOf(evaluateList(nodes.slice(position + 1, -1), scope))) {
    assign(nodes.slice(1, position), item, scope);
    const exit = execute(body, scope);
    if (exit === "break") break;
    if (typeof exit === "object") return exit;
  }
  return undefined;
}

function branch(nodes: Node[], scope: Scope): Exit {
  for (let index = 0; index < nodes.length; index += 3) {
    const isElse = nodes[index]?.type === "else";
    const body = nodes[index + (isElse ? 1 : 2)];
    if (body && (isElse || isTruthy(evaluate(nodes[index + 1], scope)))) return execute(body, scope);
  }
  return undefined;
}

function block({ type, children }: Node, scope: Scope): Exit {
  const statements = children.filter((child) => child.type !== ":" && child.type !== ";");
  const column = type === "Script" ? 0 : statements[0]?.column;
  for (const statement of statements) {
    scope.run.line = statement.line;
    if (type !== "StatementGroup" && statement.column !== column) fail("unexpected indentation");
    const exit = execute(statement, scope);
    if (exit) return exit;
  }
  return undefined;
}

function execute(node: Node, scope: Scope): Exit {
  const { type, children } = node;
  scope.run.meter.charge(children.length);
  const operator = children.findIndex((child) => child.type === "AssignOp" || child.type === "UpdateOp");
  const [left, right] = [children.slice(0, operator), children.slice(operator + 1)];
  switch (type) {
    case "Script":
    case "Body":
    case "StatementGroup":
      return block(node, scope);
    case "IfStatement":
      return branch(children, scope);
    case "ForStatement":
      return loop(children, scope);
    case "ReturnStatement":
      return { returned: children.length > 1 ? evaluateList(children.slice(1), scope) : null };
    case "BreakStatement":
      return "break";
    case "ContinueStatement":
      return "continue";
    case "PassStatement":
      break;
    case "FunctionDefinition":
      define(children, scope);
      break;
    case "ExpressionStatement":
      evaluateList(children, scope);
      break;
    case "AssignStatement":
      assign(left, evaluateList(right, scope), scope);
      break;
    case "UpdateStatement": {
      const symbol = children[operator]?.text.slice(0, -1) ?? "";
      const current = evaluateList(left, scope);
      const result = applyOperator(symbol, current, evaluateList(right, scope), scope.run.meter);
      // A list grows in place, so that every name for it sees the change.
      if (symbol === "+" && Array.isArray(current)) Object.assign(current, result);
      else assign(left, result, scope);
      break;
    }
    default:
      fail(`unsupported statement: ${node.text.split(/\s/, 1)[0]?.slice(0, 40)}`);
  }
  return undefined;
}

/** Runs a Starlark file with extra functions, in steps bounded by its length. Faults are `RuleSyntaxError`s. */
export function runStarlark(
  source: string,
  functionsFor: (run: Scope["run"]) => Record<string, Callable>,
): void {
  const run = { meter: new Meter(BASE_STEPS + 2 * source.length), line: 1, calls: 0 };
  const variables = new Map<string, Value>([
    ...standardFunctions(run.meter),
    ...Object.entries(functionsFor(run)),
  ]);
  try {
    if (execute(parseStarlark(source), { variables, run })) fail("return, break or continue is out of place");
  } catch (error) {
    if (error instanceof RangeError) throw new RuleSyntaxError("nested too deeply", run.line);
    throw error instanceof StarlarkError ? new RuleSyntaxError(error.message, run.line) : error;
  }
}

import { methodOf } from "./library";
import { applyOperator, itemAt, sizeOf, sliceOf } from "./operators";
import { fillFields, readString } from "./strings";
import { inside, type Node, splitAt } from "./syntax";
import { asKey, asNumber, asString, fail, isTruthy, itemsOf, type Meter, Tuple, type Value } from "./values";

export interface Scope {
  variables: Map<string, Value>;
  outer?: Scope;
  run: { meter: Meter; line: number; calls: number };
}

export const innerScope = (outer: Scope, variables = new Map<string, Value>()): Scope => ({
  variables,
  outer,
  run: outer.run,
});

function lookUp(name: string, scope: Scope | undefined): Value {
  if (!scope) return fail(`${name} is not defined`);
  const value = scope.variables.get(name);
  return value === undefined ? lookUp(name, scope.outer) : value;
}

/** Binds a name, an item, or several of them separated by commas. */
export function assign(targets: Node[], value: Value, scope: Scope): void {
  const [target] = targets;
  if (!target) fail("syntax error");
  if (targets.length > 1) {
    const groups = splitAt(targets, ",");
    const items = itemsOf(value);
    if (items.length !== groups.length) fail("the number of values does not fit the number of names");
    for (const [index, group] of groups.entries()) assign(group, items[index] ?? null, scope);
  } else if (target.type === "VariableName") scope.variables.set(target.text, value);
  else if (target.type === "TupleExpression" || target.type === "ArrayExpression")
    assign(inside(target), value, scope);
  else {
    const [owner, subscript] = target.children;
    const dictionary = subscript?.type === "Subscript" && evaluate(owner, scope);
    if (!subscript || !(dictionary instanceof Map)) fail("only a name or a dict's item can be assigned");
    dictionary.set(asKey(evaluateList(inside(subscript), scope)), value);
  }
}

const single = (nodes: Node[]): Node | undefined =>
  nodes.length === 1 ? nodes[0] : fail("unsupported syntax");
const evaluateItems = (nodes: Node[], scope: Scope) =>
  splitAt(nodes, ",").map((item) => evaluate(single(item), scope));

/** One expression, or a tuple of several separated by commas. */
export const evaluateList = (nodes: Node[], scope: Scope): Value =>
  nodes.length === 1 ? evaluate(nodes[0], scope) : new Tuple(evaluateItems(nodes, scope));

function runClauses(clauses: Node[], scope: Scope, emit: () => void): void {
  const [keyword] = clauses;
  const position = keyword?.type === "for" ? clauses.findIndex(({ type }) => type === "in") : 0;
  const rest = clauses.slice(position + 2);
  if (!keyword) emit();
  else if (keyword.type === "for") {
    for (const item of itemsOf(evaluate(clauses[position + 1], scope))) {
      scope.run.meter.charge(clauses.length);
      assign(clauses.slice(1, position), item, scope);
      runClauses(rest, scope, emit);
    }
  } else if (isTruthy(evaluate(clauses[1], scope))) runClauses(rest, scope, emit);
}

function comprehend<Item>(node: Node, outer: Scope, make: (head: Node[], scope: Scope) => Item): Item[] {
  const nodes = inside(node);
  const start = nodes.findIndex(({ type }) => type === "for");
  const scope = innerScope(outer);
  const items: Item[] = [];
  runClauses(nodes.slice(start), scope, () => items.push(make(nodes.slice(0, start), scope)));
  return items;
}

const entry = ([key, colon, value]: Node[], scope: Scope): [Value, Value] =>
  colon?.type === ":" ? [asKey(evaluate(key, scope)), evaluate(value, scope)] : fail("unsupported syntax");

function call({ children: [callee, list], line }: Node, scope: Scope): Value {
  const callable = evaluate(callee, scope);
  if (typeof callable !== "function" || !list) fail("only a function can be called");
  let positional: Value[] = [];
  const named = new Map<string, Value>();
  const addNamed = (name: string, value: Value) =>
    named.has(name) ? fail(`${name} is given twice`) : named.set(name, value);
  for (const group of splitAt(inside(list), ",")) {
    const [first, second, third] = group;
    if (first && second?.text === "=") addNamed(first.text, evaluate(third, scope));
    else if (first?.type === "*" || first?.type === "**") {
      const spread = evaluate(second, scope);
      scope.run.meter.charge(sizeOf(spread) + positional.length);
      if (first.type === "*") positional = positional.concat(itemsOf(spread));
      else for (const key of itemsOf(spread)) addNamed(asString(key), itemAt(spread, key));
    } else if (named.size > 0) fail("a positional argument follows a named one");
    else positional.push(evaluate(single(group), scope));
  }
  scope.run.line = line;
  return callable(positional, named);
}

function member({ children: [owner, selector, property] }: Node, scope: Scope): Value {
  const value = evaluate(owner, scope);
  if (property) return methodOf(value, property.text, scope.run.meter);
  const index = selector && single(inside(selector));
  if (index?.type !== "Slice") return itemAt(value, evaluate(index, scope));
  const colon = index.children.findIndex(({ type }) => type === ":");
  const bound = (nodes: Node[]) => (nodes.length === 0 ? null : evaluate(single(nodes), scope));
  scope.run.meter.charge(sizeOf(value));
  return sliceOf(value, bound(index.children.slice(0, colon)), bound(index.children.slice(colon + 1)));
}

function binary({ children }: Node, scope: Scope): Value {
  const operator = children
    .slice(1, -1)
    .map(({ text }) => text)
    .join(" ");
  const left = evaluate(children[0], scope);
  if (operator === "and" || operator === "or")
    return isTruthy(left) === (operator === "or") ? left : evaluate(children.at(-1), scope);
  return applyOperator(operator, left, evaluate(children.at(-1), scope), scope.run.meter);
}

export function evaluate(node: Node | undefined, scope: Scope): Value {
  if (!node) return fail("syntax error");
  const { run } = scope;
  const { type, text, children } = node;
  run.line = node.line;
  run.meter.charge(type.endsWith("String") ? 2 + text.length / 8 : 1);
  switch (type) {
    case "String":
      return readString(text);
    case "FormatString":
      return fillFields(readString(text), (name) => lookUp(name, scope), run.meter);
    case "Number":
      return Number.isSafeInteger(Number(text)) ? Number(text) : fail("only integers are supported");
    case "Boolean":
      return text === "True";
    case "None":
      return null;
    case "VariableName":
      return lookUp(text, scope);
    case "ParenthesizedExpression":
      return evaluateList(inside(node), scope);
    case "ArrayExpression":
      return evaluateItems(inside(node), scope);
    case "TupleExpression":
      return new Tuple(evaluateItems(inside(node), scope));
    case "DictionaryExpression":
      return new Map(splitAt(inside(node), ",").map((pair) => entry(pair, scope)));
    case "ArrayComprehensionExpression":
      return comprehend(node, scope, evaluateList);
    case "DictionaryComprehensionExpression":
      return new Map(comprehend(node, scope, entry));
    case "CallExpression":
      return call(node, scope);
    case "MemberExpression":
      return member(node, scope);
    case "BinaryExpression":
      return binary(node, scope);
    case "UnaryExpression": {
      const operand = evaluate(children[1], scope);
      if (children[0]?.text === "not") return !isTruthy(operand);
      return children[0]?.text === "-" ? -asNumber(operand) : fail("unsupported operator");
    }
    case "ConditionalExpression":
      return evaluate(children[isTruthy(evaluate(children[2], scope)) ? 0 : 4], scope);
    case "ContinuedString":
      return fail("two strings need a comma or a + between them");
    default:
      return fail(`unsupported syntax: ${text.slice(0, 40)}`);
  }
}

export class Tuple {
  constructor(readonly items: Value[]) {}
}

export type Callable = (positional: Value[], named: Map<string, Value>) => Value;
export type Dictionary = Map<Value, Value>;
export type Value = null | boolean | number | string | Value[] | Tuple | Dictionary | Callable;

/** A fault in a rules file. The interpreter adds the line. */
export class StarlarkError extends Error {}

export function fail(message: string): never {
  throw new StarlarkError(message);
}

/** Counts steps and allocations together, which bounds both time and memory. */
export class Meter {
  constructor(private left: number) {}

  charge(amount: number): void {
    this.left -= Math.max(amount, 1);
    if (!(this.left >= 0)) fail("the rules take too many steps or too much memory to evaluate");
  }
}

export const isTruthy = (value: Value): boolean =>
  typeof value === "object" && value !== null ? itemsOf(value).length > 0 : Boolean(value);

export function itemsOf(value: Value | undefined): Value[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Tuple) return value.items;
  return value instanceof Map ? [...value.keys()] : fail("expected a list, a tuple or a dict");
}

export const asString = (value: Value | undefined, name = "the value"): string =>
  typeof value === "string" ? value : fail(`${name} must be a string`);

export const asNumber = (value: Value | undefined): number =>
  typeof value === "number" ? value : fail("expected an integer");

export const asKey = (value: Value): Value =>
  typeof value === "object" && value !== null ? fail("a dict's key must be a string or a number") : value;

/** A value as source text, which also serves to compare values. */
export function represent(value: Value, meter: Meter, depth = 0): string {
  if (depth > 32) fail("a value is nested too deeply");
  meter.charge(typeof value === "string" ? 2 + value.length / 8 : 2);
  const each = (item: Value) => represent(item, meter, depth + 1);
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "function") return "<function>";
  if (Array.isArray(value)) return `[${value.map(each).join(", ")}]`;
  if (value instanceof Tuple) return `(${value.items.map(each).join(", ")})`;
  if (value instanceof Map) return `{${[...value].map((pair) => pair.map(each).join(": ")).join(", ")}}`;
  return JSON.stringify(value);
}

export function toText(value: Value, meter: Meter): string {
  if (typeof value !== "string") return represent(value, meter);
  meter.charge(value.length / 8);
  return value;
}

/** A call's arguments by parameter name. */
export function bindArguments(
  parameters: string[],
  positional: Value[],
  named: Map<string, Value>,
): Map<string, Value> {
  if (positional.length > parameters.length) fail("too many arguments");
  const bound = new Map(positional.map((value, index) => [parameters[index] ?? "", value]));
  for (const [name, value] of named) {
    if (!parameters.includes(name)) fail(`unknown argument ${name}`);
    if (bound.has(name)) fail(`${name} is given twice`);
    bound.set(name, value);
  }
  return bound;
}

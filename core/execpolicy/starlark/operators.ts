import { interpolate } from "./strings";
import { asNumber, asString, fail, itemsOf, type Meter, represent, Tuple, type Value } from "./values";

/** The work of going through a value once. */
export function sizeOf(value: Value): number {
  if (typeof value === "string") return value.length / 8;
  if (value instanceof Map) return value.size;
  return Array.isArray(value) || value instanceof Tuple ? itemsOf(value).length : 1;
}

const areEqual = (left: Value, right: Value, meter: Meter): boolean =>
  typeof left === "object" && typeof right === "object"
    ? represent(left, meter) === represent(right, meter)
    : left === right;

function contains(container: Value, item: Value, meter: Meter): boolean {
  if (typeof container === "string") return container.includes(asString(item));
  return itemsOf(container).some((member) => areEqual(member, item, meter));
}

export function compare(left: Value, right: Value): number {
  if (typeof left === "string" && typeof right === "string") return left < right ? -1 : Number(left > right);
  return asNumber(left) - asNumber(right);
}

function add(left: Value, right: Value): Value {
  if (typeof left === "string" && typeof right === "string") return left + right;
  if (typeof left === "number" && typeof right === "number") return left + right;
  if (Array.isArray(left) && Array.isArray(right)) return left.concat(right);
  if (left instanceof Tuple && right instanceof Tuple) return new Tuple(left.items.concat(right.items));
  return fail("+ needs two values of the same type");
}

function multiply(left: Value, right: Value, meter: Meter): Value {
  if (typeof left === "number")
    return typeof right === "number" ? left * right : multiply(right, left, meter);
  const count = Math.max(asNumber(right), 0);
  meter.charge((sizeOf(left) + 1) * count);
  return typeof left === "string"
    ? left.repeat(count)
    : Array.from({ length: count }, () => itemsOf(left)).flat();
}

const quotient = (left: Value, right: Value) =>
  Math.floor(asNumber(left) / (asNumber(right) || fail("division by zero")));

export function applyOperator(operator: string, left: Value, right: Value, meter: Meter): Value {
  meter.charge(sizeOf(left) + sizeOf(right));
  switch (operator) {
    case "+":
      return add(left, right);
    case "-":
      return asNumber(left) - asNumber(right);
    case "*":
      return multiply(left, right, meter);
    case "//":
      return quotient(left, right);
    case "%":
      return typeof left === "string"
        ? interpolate(left, right, meter)
        : asNumber(left) - quotient(left, right) * asNumber(right);
    case "==":
      return areEqual(left, right, meter);
    case "!=":
      return !areEqual(left, right, meter);
    case "<":
      return compare(left, right) < 0;
    case "<=":
      return compare(left, right) <= 0;
    case ">":
      return compare(left, right) > 0;
    case ">=":
      return compare(left, right) >= 0;
    case "in":
      return contains(right, left, meter);
    case "not in":
      return !contains(right, left, meter);
    case "|":
      return left instanceof Map && right instanceof Map
        ? new Map([...left, ...right])
        : fail("| needs two dicts");
    default:
      return fail(`unsupported operator ${operator}`);
  }
}

export function itemAt(container: Value, key: Value): Value {
  const sequence = container instanceof Map || typeof container === "string" ? container : itemsOf(container);
  const item = sequence instanceof Map ? sequence.get(key) : sequence.at(asNumber(key));
  return item === undefined ? fail("no such key or index") : item;
}

export function sliceOf(container: Value, start: Value, end: Value): Value {
  const bounds = [start, end].map((bound) => (bound === null ? undefined : asNumber(bound)));
  if (typeof container === "string") return container.slice(...bounds);
  const items = itemsOf(container).slice(...bounds);
  return container instanceof Tuple ? new Tuple(items) : items;
}

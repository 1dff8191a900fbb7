import { compare, itemAt, sizeOf } from "./operators";
import { fillFields } from "./strings";
import {
  asKey,
  asNumber,
  asString,
  type Callable,
  type Dictionary,
  fail,
  isTruthy,
  itemsOf,
  type Meter,
  Tuple,
  toText,
  type Value,
} from "./values";

type Methods = Record<string, Callable>;

/** Charges for going through the arguments, and refuses keywords that would otherwise be ignored. */
const metered =
  (name: string, call: Callable, meter: Meter, ownSize = 0): Callable =>
  (positional, named) => {
    if (named.size > 0 && name !== "format" && name !== "dict")
      fail(`${name} takes no keyword arguments here`);
    meter.charge(positional.reduce<number>((sum, value) => sum + sizeOf(value), 4 + ownSize));
    return call(positional, named);
  };

function stringMethods(text: string, meter: Meter): Methods {
  const join = (pieces: string[], separator: string) => {
    meter.charge(pieces.reduce((sum, piece) => sum + 1 + (piece.length + separator.length) / 8, 0));
    return pieces.join(separator);
  };
  const only = (args: Value[], count: number) => (args.length > count ? fail("too many arguments") : args);
  const anyOf = (value: Value | undefined) =>
    (value instanceof Tuple ? value.items : [value]).map((item) => asString(item));
  return {
    split: (args) => {
      const [separator = null] = only(args, 1);
      meter.charge(text.length);
      return separator === null ? text.split(/\s+/).filter(Boolean) : text.split(asString(separator));
    },
    splitlines: () => (text === "" ? [] : text.replace(/\n$/, "").split("\n")),
    join: ([items]) =>
      join(
        itemsOf(items).map((item) => asString(item)),
        text,
      ),
    replace: (args) => join(text.split(asString(only(args, 2)[0])), asString(args[1])),
    format: (positional, named) => {
      let next = 0;
      const lookUp = (field: string) =>
        /^\d*$/.test(field) ? itemAt(positional, field ? Number(field) : next++) : itemAt(named, field);
      return fillFields(text, lookUp, meter);
    },
    strip: (args) => (args.length > 0 ? fail("too many arguments") : text.trim()),
    removeprefix: ([prefix]) => text.slice(text.startsWith(asString(prefix)) ? asString(prefix).length : 0),
    removesuffix: ([suffix]) =>
      text.slice(0, text.length - (text.endsWith(asString(suffix)) ? asString(suffix).length : 0)),
    lower: () => text.toLowerCase(),
    upper: () => text.toUpperCase(),
    startswith: ([prefix]) => anyOf(prefix).some((each) => text.startsWith(each)),
    endswith: ([suffix]) => anyOf(suffix).some((each) => text.endsWith(each)),
  };
}

const listMethods = (list: Value[]): Methods => ({
  append: ([item = null]) => {
    list.push(item);
    return null;
  },
  extend: ([items]) => {
    for (const item of itemsOf(items).slice()) list.push(item);
    return null;
  },
});

const dictionaryMethods = (dictionary: Dictionary): Methods => ({
  items: () => [...dictionary].map((pair) => new Tuple(pair)),
  keys: () => [...dictionary.keys()],
  values: () => [...dictionary.values()],
  get: ([key = null, fallback = null]) => (dictionary.has(key) ? itemAt(dictionary, key) : fallback),
});

export function methodOf(value: Value, name: string, meter: Meter): Callable {
  let methods: Methods = {};
  if (typeof value === "string") methods = stringMethods(value, meter);
  else if (Array.isArray(value)) methods = listMethods(value);
  else if (value instanceof Map) methods = dictionaryMethods(value);
  const method = Object.hasOwn(methods, name) ? methods[name] : undefined;
  return metered(
    name,
    method ?? fail(`unsupported method ${name}`),
    meter,
    Array.isArray(value) ? 0 : sizeOf(value) * 4,
  );
}

/** Starlark's own functions, as far as rules files use them. */
export function standardFunctions(meter: Meter): [string, Callable][] {
  const functions: Methods = {
    len: ([value]) => (typeof value === "string" ? value : itemsOf(value)).length,
    str: ([value = ""]) => toText(value, meter),
    bool: ([value = false]) => isTruthy(value),
    list: ([items = []]) => itemsOf(items).slice(),
    tuple: ([items = []]) => new Tuple(itemsOf(items).slice()),
    dict: ([pairs = []], named) => {
      const entries =
        pairs instanceof Map
          ? pairs
          : itemsOf(pairs).map((pair) => [asKey(itemAt(pair, 0)), itemAt(pair, 1)] as const);
      return new Map<Value, Value>([...entries, ...named]);
    },
    sorted: ([items]) => itemsOf(items).toSorted(compare),
    reversed: ([items]) => itemsOf(items).toReversed(),
    any: ([items]) => itemsOf(items).some(isTruthy),
    all: ([items]) => itemsOf(items).every(isTruthy),
    enumerate: ([items, start = 0]) =>
      itemsOf(items).map((item, index) => new Tuple([index + asNumber(start), item])),
    zip: (lists) => {
      const length = lists.length > 0 ? Math.min(...lists.map((list) => itemsOf(list).length)) : 0;
      return Array.from({ length }, (_, index) => new Tuple(lists.map((list) => itemAt(list, index))));
    },
    range: (bounds) => {
      const [start = 0, end = 0, step = 1] = (bounds.length === 1 ? [0, ...bounds] : bounds).map((bound) =>
        asNumber(bound),
      );
      const length = Math.ceil((end - start) / step);
      meter.charge(length);
      return Array.from({ length }, (_, index) => start + index * step);
    },
    fail: (values) => fail(values.map((value) => toText(value, meter)).join(" ")),
  };
  return Object.entries(functions).map(([name, call]) => [name, metered(name, call, meter)]);
}

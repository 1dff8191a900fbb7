import { fail, itemsOf, type Meter, represent, Tuple, toText, type Value } from "./values";

const ESCAPES: Record<string, string> = {
  "\n": "",
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
  "'": "'",
  '"': '"',
};
const ESCAPE =
  /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs;

/** The text of a string literal, in any style of quotes. */
export function readString(literal: string): string {
  const [opening = "", prefix = "", quote = ""] =
    /^([rf]{0,2})("""|'''|"|')/.exec(literal) ?? fail("unsupported kind of string");
  const body = literal.slice(opening.length, -quote.length);
  const closed = literal.length >= opening.length + quote.length && literal.endsWith(quote);
  if (!closed || body.replace(/\\./gs, "").endsWith("\\")) fail("a string has no closing quote");
  if (prefix.includes("r")) return body.replace(/\\(.)/gs, (whole, next) => (next === quote ? next : whole));
  return body.replace(ESCAPE, (whole, octal, byte, short, long, other) => {
    if (other === undefined)
      return String.fromCodePoint(Number.parseInt(octal ?? byte ?? short ?? long, octal ? 8 : 16));
    return /[xuU]/.test(other) ? fail(`invalid escape ${whole}`) : (ESCAPES[other] ?? whole);
  });
}

/** Fills in each `{field}`, for f-strings and `format`. */
export const fillFields = (template: string, lookUp: (field: string) => Value, meter: Meter): string =>
  template.replace(/\{\{|\}\}|\{([^{}]*)\}/g, (whole, field?: string) =>
    field === undefined ? whole.slice(1) : toText(lookUp(field.trim()), meter),
  );

/** The `%` operator. */
export function interpolate(template: string, operand: Value, meter: Meter): string {
  const values = operand instanceof Tuple ? itemsOf(operand) : [operand];
  let used = 0;
  const text = template.replace(/%(.?)/gs, (_, kind: string) => {
    if (kind === "%") return "%";
    if (!/^[sdr]$/.test(kind)) fail(`unsupported format %${kind}`);
    const value = values[used++];
    if (value === undefined) fail("too few values for the format");
    return kind === "r" ? represent(value, meter) : toText(value, meter);
  });
  return used === values.length ? text : fail("too many values for the format");
}

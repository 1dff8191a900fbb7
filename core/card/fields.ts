import { isJsonObject } from "../wire/text";
import type { Line } from "./card";
import type { Shape } from "./layout";
import { type LazyBlock, lazily, splitLines } from "./lines";

const LOOKS_LIKE_ANOTHER_TYPE = /^(?:true|false|null|[-\d.e+]*)$|^["[{\s]|\s$/;
/** Each line of a text repeats it, so deep nesting would multiply the size of the card. */
const MAX_TEXT_INDENT = 12;

/** A value that takes one line, or the name above a text that takes several. */
interface Field {
  line: string;
  indent: string;
  text?: string;
}

function addValue(fields: Field[], indent: string, name: string, value: unknown): void {
  if (typeof value === "object" && value !== null && Object.keys(value).length > 0) {
    fields.push({ indent, line: name });
    addMembers(fields, `${indent}  `, value);
  } else if (typeof value !== "string") {
    fields.push({ indent, line: `${name} ${JSON.stringify(value)}` });
  } else if (value.includes("\n")) {
    fields.push({ indent, line: name, text: value });
  } else {
    fields.push({ indent, line: `${name} ${LOOKS_LIKE_ANOTHER_TYPE.test(value) ? `"${value}"` : value}` });
  }
}

function addMembers(fields: Field[], indent: string, container: object): void {
  if (Array.isArray(container)) {
    for (const value of container) addValue(fields, indent, "-", value);
    return;
  }
  for (const [key, value] of Object.entries(container)) {
    addValue(fields, indent, `${/^[\w$@.-]+$/.test(key) ? key : JSON.stringify(key)}:`, value);
  }
}

function* linesOfFields(fields: Field[]): Generator<Line> {
  for (const { indent, line, text } of fields) {
    yield { text: indent + line };
    // The bar keeps a line of text from passing for another field.
    const bar = `${indent.slice(0, MAX_TEXT_INDENT)}│ `;
    if (text) for (const each of splitLines(text)) yield { text: bar + each };
  }
}

/** Any JSON as an outline of names and values. */
export function fieldsBlock(label: string, json: object): LazyBlock {
  const fields: Field[] = [];
  addMembers(fields, "", json);
  const note = fields.length === 0 ? "None" : undefined;
  return { look: "code", label, language: "fields", lines: lazily(() => linesOfFields(fields)), note };
}

/** What is left of a value once everything that a layout shows is taken out, or undefined for nothing. */
export function remainder(value: unknown, shape: Shape | undefined): unknown {
  if (shape === undefined) return value;
  if (typeof shape === "string") return typeof value === shape ? undefined : value;
  if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return value;
    const items = value.map((item) => remainder(item, shape[0])).filter((item) => item !== undefined);
    return items.length > 0 ? items : undefined;
  }
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value)
    .map(([key, member]) => [key, remainder(member, Object.hasOwn(shape, key) ? shape[key] : undefined)])
    .filter(([, member]) => member !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

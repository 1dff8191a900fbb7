import { isJsonObject } from "../wire/text";
import type { Block, Line } from "./card";
import type { Shape } from "./layout";

const LOOKS_LIKE_ANOTHER_TYPE = /^(?:true|false|null|[-\d.e+]*)$|^["[{\s]|\s$/;

function addValue(lines: Line[], indent: string, name: string, value: unknown): void {
  if (typeof value === "object" && value !== null && Object.keys(value).length > 0) {
    lines.push({ text: `${indent}${name}` });
    addMembers(lines, `${indent}  `, value);
  } else if (typeof value !== "string") {
    lines.push({ text: `${indent}${name} ${JSON.stringify(value)}` });
  } else if (value.includes("\n")) {
    // The bar keeps a line of text from passing for another field.
    lines.push({ text: `${indent}${name}` });
    for (const line of value.split("\n")) lines.push({ text: `${indent}│ ${line}` });
  } else {
    lines.push({ text: `${indent}${name} ${LOOKS_LIKE_ANOTHER_TYPE.test(value) ? `"${value}"` : value}` });
  }
}

function addMembers(lines: Line[], indent: string, container: object): void {
  if (Array.isArray(container)) {
    for (const value of container) addValue(lines, indent, "-", value);
    return;
  }
  for (const [key, value] of Object.entries(container)) {
    addValue(lines, indent, `${/^[\w$@.-]+$/.test(key) ? key : JSON.stringify(key)}:`, value);
  }
}

/** Any JSON as an outline of names and values. */
export function fieldsBlock(label: string, fields: object): Block {
  const lines: Line[] = [];
  addMembers(lines, "", fields);
  return { look: "code", label, language: "fields", lines, note: lines.length === 0 ? "None" : undefined };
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

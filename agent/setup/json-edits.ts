import { isDeepStrictEqual } from "node:util";
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";

// Edits that leave the rest of a JSON file as its author wrote it: comments, order, indentation, line ends, BOM.

const BOM = /^\uFEFF/;
const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

/** A space keeps every offset. */
const withoutBom = (text: string) => text.replace(BOM, " ");

export function parseSettings(text: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const settings = parse(withoutBom(text), errors, LENIENT) ?? {};
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split("\n").length;
    throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(error.error)}).`);
  }
  if (typeof settings !== "object" || Array.isArray(settings)) throw new Error("it is not a JSON object.");
  return settings;
}

export const valueAt = (value: unknown, path: JSONPath): unknown =>
  path.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], value);

const holds = (text: string, path: JSONPath, value: unknown) =>
  isDeepStrictEqual(valueAt(parseSettings(text), path), value);

export function setJson(text: string, path: JSONPath, value: unknown): string {
  if (holds(text, path, value)) return text;
  const [bom = ""] = text.match(BOM) ?? [];
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  let body = text.slice(bom.length);
  if (!parseTree(body)) body = `${body.trim() ? `${body.trimEnd()}${eol}` : ""}{}${eol}`;
  const indent = body.match(/^([ \t]+)"/m)?.[1] ?? "  ";
  const formattingOptions = { eol, insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  const changed = bom + applyEdits(body, modify(body, path, value, { formattingOptions }));
  if (!holds(changed, path, value)) {
    throw new Error(`"${path.join(".")}" or a key above it is written twice.`);
  }
  return changed;
}

/** Also removes the lists and objects that this leaves empty. `modify` would take nearby comments with it. */
export function removeJson(text: string, path: JSONPath): string {
  const tree = parseTree(withoutBom(text), [], LENIENT);
  const value = tree && findNodeAtLocation(tree, path);
  const member = value?.parent?.type === "property" ? value.parent : value;
  const siblings = member?.parent?.children;
  if (!member || !siblings) return text;
  if (siblings.length === 1 && path.length > 1) return removeJson(text, path.slice(0, -1));

  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  const before = text.slice(0, member.offset);
  // Joining this line to the one above could put what follows inside a `//` comment.
  const start = /^[ \t,]*\r?\n/.test(text.slice(endOf(member))) ? before.trimEnd().length : member.offset;
  const cuts = [{ offset: start, length: endOf(member) - start, content: "" }];
  if (comma !== undefined) cuts.push({ offset: comma, length: 1, content: "" });
  return applyEdits(text, cuts);
}

const endOf = (node: Node) => node.offset + node.length;

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

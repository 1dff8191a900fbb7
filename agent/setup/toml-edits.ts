import { isDeepStrictEqual } from "node:util";
import { parse, TomlError } from "smol-toml";
import { attempt } from "../machine/files";
import { valueAt } from "./json-edits";

// Codex's own writer rewrites line ends and can break a file that starts with a comment, and TOML has several
// ways to write one key. So each edit tries the likely places, and keeps the first that parses as it should.

type Table = Record<string, unknown>;
export type TomlValue = string | boolean | string[];

export function parseToml(text: string): Table {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw error instanceof TomlError ? new Error(`line ${error.line} is not valid TOML.`) : error;
  }
}

/** Sets a key, or with undefined removes it. Everything else keeps its bytes. */
export function setToml(text: string, path: string[], value: TomlValue | undefined): string {
  const settings = parseToml(text);
  if (isDeepStrictEqual(valueAt(settings, path), value)) return text;
  const expected = pruned(withValue(settings, path, value));
  const candidates =
    value === undefined
      ? removals(text, path)
      : [...replacements(text, path, value), ...insertions(text, path, value)];
  const changed = candidates.find((candidate) =>
    isDeepStrictEqual(
      attempt(() => pruned(parseToml(candidate))),
      expected,
    ),
  );
  if (changed === undefined)
    throw new Error(`${dotted(path)} could not be changed without disturbing the rest.`);
  return changed;
}

function withValue(table: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  return { ...(table as Table), [key]: withValue(valueAt(table, [key]), rest, value) };
}

/** Without empty tables, which mean nothing. */
function pruned(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value) || value instanceof Date)
    return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, pruned(inner)]);
  const kept = entries.filter(([, inner]) => inner !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

const dotted = (path: string[]) =>
  path.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join(".");
const eolOf = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");
const splice = (text: string, start: number, end: number, insert = "") =>
  text.slice(0, start) + insert + text.slice(end);

const KEY = String.raw`(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')`;
const VALUE = String.raw`(?:true|false|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\[[^\]]*\])`;
const ASSIGNMENT = new RegExp(
  String.raw`(?<![\w.-])((?:${KEY}[ \t]*\.[ \t]*)*${KEY}[ \t]*=[ \t]*)${VALUE}`,
  "g",
);

const assignmentsOf = (text: string, path: string[]) =>
  [...text.matchAll(ASSIGNMENT)]
    .filter(([, key]) => key?.includes(path.at(-1) ?? ""))
    .map(({ 0: whole, 1: key = "", index }) => ({
      start: index,
      valueStart: index + key.length,
      end: index + whole.length,
    }));

const replacements = (text: string, path: string[], value: TomlValue) =>
  assignmentsOf(text, path).map(({ valueStart, end }) =>
    splice(text, valueStart, end, JSON.stringify(value)),
  );

function insertions(text: string, path: string[], value: TomlValue): string[] {
  const eol = eolOf(text);
  const lineFrom = (depth: number) => `${dotted(path.slice(depth))} = ${JSON.stringify(value)}`;
  const top = text.match(/^\uFEFF?(?:#.*\r?\n)*/)?.[0].length ?? 0;
  const atTop = splice(text, top, top, lineFrom(0) + eol);
  if (path.length === 1) return [atTop];

  const openings = [...text.matchAll(/^\uFEFF?[ \t]*\[.*\r?\n|[^\s={]+[ \t]*=[ \t]*\{/gm)];
  const inTables = path.slice(0, -1).flatMap((key, index) =>
    openings
      .filter(([opening]) => opening.includes(key))
      .flatMap(({ 0: opening, index: start }) => {
        const line = lineFrom(index + 1);
        const inserts = opening.endsWith("{") ? [` ${line},`, ` ${line} `] : [line + eol];
        return inserts.map((insert) => splice(text, start + opening.length, start + opening.length, insert));
      }),
  );
  const asNewTable = appendToml(text, `[${dotted(path.slice(0, -1))}]\n${lineFrom(path.length - 1)}\n`);
  return [asNewTable, ...inTables, atTop];
}

function removals(text: string, path: string[]): string[] {
  return assignmentsOf(text, path).flatMap(({ start, end }) => {
    const [before, after] = [text.slice(0, start), text.slice(end)];
    const restOfFile = after.replace(/^[ \t]*\r?\n/, "");
    const isLastInTable = /^\s*(\[|$)/.test(after);
    return [
      ...(isLastInTable ? [before.replace(/(\r?\n)?\[[^\n]*\]\r?\n$/, "") + restOfFile] : []),
      before + restOfFile,
      before.replace(/ $/, "") + after.replace(/^[ \t]*,/, ""),
      before.replace(/,[ \t]*$/, "") + after,
    ];
  });
}

export function appendToml(text: string, tables: string): string {
  const gap = text.trim() === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  return text + (gap + tables).replaceAll("\n", eolOf(text));
}

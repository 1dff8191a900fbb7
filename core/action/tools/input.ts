import { MAX_PATH_LENGTH } from "../../limits";
import type { Action, Call } from "../action";
import { type Place, resolvePath } from "../paths";
import { AMBIGUOUS } from "../windows-paths";

export type ToolParser = (call: Call, place: Place) => Action;

/** The input of a known tool is ill-formed. The message never quotes it. */
export class MalformedInput extends Error {}

export const optionalText = (value: unknown): string | undefined =>
  typeof value === "string" ? value : undefined;

export function requireText(value: unknown, name: string): string {
  if (typeof value !== "string") throw new MalformedInput(`${name} must be text`);
  return value;
}

export function requirePath(value: unknown, name: string, place: Place, directory?: string): string {
  const path = requireText(value, name);
  if (path === "" || path.length > MAX_PATH_LENGTH || path.includes("\0")) {
    throw new MalformedInput(`${name} must be a path`);
  }
  // To some agents `/c/work` is `C:\work`, and to others `C:\c\work`.
  return resolvePath(place.windows && /^\/[^/]/.test(path) ? AMBIGUOUS + path : path, place, directory);
}

export function requireList(value: unknown, name: string): unknown[] {
  if (!Array.isArray(value) || value.length === 0) throw new MalformedInput(`${name} must be a list`);
  return value;
}

/** The fields of a value that should be an object. Anything else has none. */
export const fieldsOf = (value: unknown): Record<string, unknown> =>
  typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};

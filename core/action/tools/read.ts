import { optionalText, requirePath, type ToolParser } from "./input";

export const readerOf =
  (field: string): ToolParser =>
  ({ input }, place) => ({ kind: "read", path: requirePath(input[field], field, place) });

export const parseGrep: ToolParser = ({ input }, place) => ({
  kind: "read",
  path: requirePath(input.path || ".", "path", place),
  pattern: optionalText(input.pattern),
  glob: optionalText(input.glob),
});

/** A pattern can lead out of the searched folder, so its fixed beginning counts as part of the path. */
export const parseGlob: ToolParser = ({ input }, place) => {
  const pattern = optionalText(input.pattern) ?? "";
  const folder = requirePath(input.path || ".", "path", place);
  const fixed = pattern.slice(0, pattern.lastIndexOf("/", pattern.search(/[*?[{]|$/)) + 1);
  const start = pattern.includes("..", fixed.length) ? "/" : fixed || ".";
  return { kind: "read", path: requirePath(start, "pattern", place, folder), pattern };
};

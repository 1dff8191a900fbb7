import { diffArrays } from "diff";
import type { Line } from "./card";
import { plural } from "./plural";

const CONTEXT_LINES = 3;
// Comparing takes lines × differences steps. Past this many, the old text is shown removed and the new added.
const MAX_STEPS = 5_000_000;
const MAX_DIFFERENCES = 1000;

/** With their endings, so that a change of ending alone is a change. */
const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function compare(before: string[], after: string[]) {
  const maxEditLength = Math.min(MAX_DIFFERENCES, Math.ceil(MAX_STEPS / (before.length + after.length + 1)));
  return (
    diffArrays(before, after, { maxEditLength }) ?? [
      { value: before, removed: true, added: false },
      { value: after, removed: false, added: true },
    ]
  );
}

/** Every line of both texts. Removed lines have their old numbers, the others their new ones. */
export function diffLines(before: string, after: string, { numbered = true } = {}): Line[] {
  const lines: Line[] = [];
  let oldNumber = 0;
  let newNumber = 0;
  for (const { value, added, removed } of compare(splitLines(before), splitLines(after))) {
    const kind = added ? "add" : removed ? "remove" : "context";
    for (const line of value) {
      if (!added) oldNumber++;
      if (!removed) newNumber++;
      const number = removed ? oldNumber : newNumber;
      lines.push({ kind, text: line.replace(/\r?\n$/, ""), number: numbered ? number : undefined });
    }
  }
  return lines;
}

/** Changes that look like none, because only the ends of lines differ. */
export function endingsNote(before: string, after: string): string | undefined {
  if (!before || !after) return undefined;
  const crlf = after.includes("\r\n");
  if (before.includes("\r\n") !== crlf) return `Line endings become ${crlf ? "CRLF" : "LF"}`;
  if (before.endsWith("\n") === after.endsWith("\n")) return undefined;
  return `${after.endsWith("\n") ? "Adds" : "Removes"} the final line break`;
}

/** Replaces each run of lines that `belong` with whatever `replace` makes of it. */
export function replaceRuns(
  lines: Line[],
  belong: (line: Line, first: Line) => boolean,
  replace: (run: Line[], start: number) => Line[],
): Line[] {
  const result: Line[] = [];
  for (let start = 0, first = lines[0]; first; first = lines[start]) {
    let end = start;
    while (end < lines.length && belong(lines[end] as Line, first)) end++;
    for (const line of end > start ? replace(lines.slice(start, end), start) : [first]) result.push(line);
    start = Math.max(end, start + 1);
  }
  return result;
}

/** Keeps a few unchanged lines around each change, and says how many others there are. */
export const foldUnchanged = (lines: Line[]): Line[] =>
  replaceRuns(
    lines,
    // Lines without a number come from the tool input itself, and all of that is shown.
    ({ kind, number }) => kind === "context" && number !== undefined,
    (run, start) => {
      const head = start === 0 ? [] : run.slice(0, CONTEXT_LINES);
      const tail = start + run.length === lines.length ? [] : run.slice(-CONTEXT_LINES);
      const folded = run.length - head.length - tail.length;
      return folded < 2
        ? run
        : [...head, { kind: "remark", text: plural(folded, "unchanged line") }, ...tail];
    },
  );

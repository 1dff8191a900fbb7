import { diffArrays } from "diff";
import type { Line } from "./card";
import { lazily, replaceRuns, splitLines } from "./lines";
import { plural } from "./plural";

const CONTEXT_LINES = 3;
// Comparing takes lines × differences steps. Past these limits, the old text is shown removed and the new added.
const MAX_STEPS = 5_000_000;
const MAX_DIFFERENCES = 1000;
const MAX_COMPARED_LENGTH = 2_000_000;

/** Whole lines. */
interface Stretch {
  kind: "add" | "remove" | "context";
  text: string;
}

/** With their endings, so that a change of ending alone is a change. */
const endedLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function compare(before: string, after: string, maxDifferences: number): Stretch[] {
  const wholesale: Stretch[] = [
    { kind: "remove", text: before },
    { kind: "add", text: after },
  ];
  if (!before || !after || before.length + after.length > MAX_COMPARED_LENGTH) return wholesale;
  const [old, current] = [endedLines(before), endedLines(after)];
  const maxEditLength = Math.ceil(Math.min(maxDifferences, MAX_STEPS / (old.length + current.length)));
  const stretches = diffArrays(old, current, { maxEditLength })?.map(
    ({ value, added, removed }): Stretch => ({
      kind: added ? "add" : removed ? "remove" : "context",
      text: value.join(""),
    }),
  );
  return stretches ?? wholesale;
}

/** How much the two have in common at their beginning and at their end, in whole lines. */
function sharedEnds(before: string, after: string): [head: number, tail: number] {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  for (let index = 0; index < shortest && before[index] === after[index]; index++)
    if (before[index] === "\n") head = index + 1;
  let tail = 0;
  for (let back = 1; back <= shortest - head && before.at(-back) === after.at(-back); back++)
    if (before.at(-back) === "\n") tail = back - 1;
  return [head, tail];
}

/**
 * Every line of both texts. Removed lines have their old numbers, the others their new ones.
 * `among` is how many such comparisons share the work that one may take.
 */
export function diffLines(
  before: string,
  after: string,
  { numbered = true, among = 1 } = {},
): Iterable<Line> {
  const [head, tail] = sharedEnds(before, after);
  const middleOf = (text: string) => text.slice(head, text.length - tail);
  const stretches: Stretch[] = [
    { kind: "context", text: before.slice(0, head) },
    ...compare(middleOf(before), middleOf(after), MAX_DIFFERENCES / Math.sqrt(among)),
    { kind: "context", text: before.slice(before.length - tail) },
  ];
  return lazily(function* () {
    let oldNumber = 0;
    let newNumber = 0;
    for (const { kind, text: whole } of stretches.filter(({ text }) => text)) {
      for (const text of splitLines(whole.replace(/\r\n/g, "\n").replace(/\n$/, ""))) {
        if (kind !== "add") oldNumber++;
        if (kind !== "remove") newNumber++;
        yield { kind, text, number: numbered ? (kind === "remove" ? oldNumber : newNumber) : undefined };
      }
    }
  });
}

/** Changes that look like none, because only the ends of lines differ. */
export function endingsNote(before: string, after: string): string | undefined {
  if (!before || !after) return undefined;
  const crlf = after.includes("\r\n");
  if (before.includes("\r\n") !== crlf) return `Line endings become ${crlf ? "CRLF" : "LF"}`;
  if (before.endsWith("\n") === after.endsWith("\n")) return undefined;
  return `${after.endsWith("\n") ? "Adds" : "Removes"} the final line break`;
}

/** Lines without a number come from the tool input itself, and all of that is shown. */
export const mayBeFolded = ({ kind, number }: Line): boolean => kind === "context" && number !== undefined;

/** Keeps a few unchanged lines around each change, and says how many others there are. */
export const foldUnchanged = (all: Iterable<Line>, onFold = () => {}): Iterable<Line> =>
  replaceRuns(
    all,
    mayBeFolded,
    ({ lines, length, opens, closes }) => {
      const head = opens ? [] : lines.slice(0, CONTEXT_LINES);
      const tail = closes ? [] : lines.slice(-CONTEXT_LINES);
      const folded = length - head.length - tail.length;
      if (folded < 2) return lines;
      onFold();
      return [...head, { kind: "remark", text: plural(folded, "unchanged line") }, ...tail];
    },
    CONTEXT_LINES + 1,
  );

import { diffArrays } from "diff";

/** Lines `start` to `end` of the common text become `lines`. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

function editsOf(base: string[], changed: string[]): Edit[] {
  const edits: Edit[] = [];
  let position = 0;
  for (const { value, added, removed } of diffArrays(base, changed)) {
    if (added || removed) {
      if (edits.at(-1)?.end !== position) edits.push({ start: position, end: position, lines: [] });
      const edit = edits.at(-1) as Edit;
      if (added) edit.lines = value;
      else edit.end += value.length;
    }
    if (!added) position += value.length;
  }
  return edits;
}

/** Both authors' changes to one text, or undefined where they changed the same lines differently. */
export function merge(base: string, theirs: string, mine: string): string | undefined {
  const [common = [], ...changed] = [base, theirs, mine].map((text) => text.replace(/\n$/, "").split("\n"));
  const edits = changed
    .flatMap((lines) => editsOf(common, lines))
    .sort((one, other) => one.start - other.start || one.end - other.end);
  const distinct = new Map(edits.map((edit) => [JSON.stringify(edit), edit]));
  const merged: string[][] = [];
  let position = 0;
  for (const { start, end, lines } of distinct.values()) {
    if (start < position) return undefined;
    merged.push(common.slice(position, start), lines);
    position = end;
  }
  return `${[...merged.flat(), ...common.slice(position)].join("\n")}\n`;
}

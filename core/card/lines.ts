// An input can have millions of lines, so they are made and dropped one at a time, and only a page is kept.
import type { Block, Line } from "./card";

export interface LazyBlock extends Omit<Block, "lines"> {
  lines: Iterable<Line>;
}

/** Unlike a generator, it can be gone through again. */
export const lazily = <Item>(make: () => Iterator<Item>): Iterable<Item> => ({ [Symbol.iterator]: make });

/** What `text.split("\n")` would give. */
export function* splitLines(text: string): Generator<string, undefined> {
  let start = 0;
  for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", start)) {
    yield text.slice(start, end);
    start = end + 1;
  }
  yield text.slice(start);
}

const JOINED_AT_ONCE = 10_000;

export function joinLines(lines: Iterable<Line>): string {
  const joined: string[] = [];
  let texts: string[] = [];
  for (const { text } of lines) {
    if (texts.length === JOINED_AT_ONCE) {
      joined.push(texts.join("\n"));
      texts = [];
    }
    texts.push(text);
  }
  return [...joined, texts.join("\n")].join("\n");
}

export function countLines(blocks: LazyBlock[]): number {
  let count = 0;
  for (const { lines } of blocks) for (const _ of lines) count++;
  return count;
}

interface Run {
  /** Of a long run, only those at its two ends. */
  lines: Line[];
  length: number;
  /** No other line comes before it. */
  opens: boolean;
  /** No other line comes after it. */
  closes: boolean;
}

/** Replaces each run of lines that `belong` with whatever `replace` makes of it. */
export function* replaceRuns(
  lines: Iterable<Line>,
  belong: (line: Line, first: Line) => boolean,
  replace: (run: Run) => Line[],
  keptAtEachEnd = Number.POSITIVE_INFINITY,
): Generator<Line> {
  let run: Run | undefined;
  let opens = true;
  for (const line of lines) {
    if (run && belong(line, run.lines[0] as Line)) {
      run.length++;
      if (run.lines.push(line) > 2 * keptAtEachEnd) run.lines.splice(keptAtEachEnd, 1);
      continue;
    }
    if (run) yield* replace(run);
    run = belong(line, line) ? { lines: [line], length: 1, opens, closes: false } : undefined;
    opens = false;
    if (!run) yield line;
  }
  if (run) yield* replace({ ...run, closes: true });
}

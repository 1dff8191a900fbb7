import type { Block, Line } from "./card";
import { mayBeFolded } from "./diff";
import { type LazyBlock, lazily, replaceRuns } from "./lines";
import { beginningOf, mark } from "./marks";
import { plural } from "./plural";

// A weight is roughly what text costs to send and draw: its length, and more for each line and mark.
const LINE_WEIGHT = 50;
const MARK_WEIGHT = 20;
const PREVIEW_WEIGHT = 5000;
// Far more than a preview holds, so that a secret which begins in the preview also ends in the opening.
const OPENING_WEIGHT = 100_000;
const PAGE_WEIGHT = 1_000_000;
/** However short they are, each is an object or more to read and write. */
const MAX_PAGE_LINES = 6000;
const MAX_LINE_LENGTH = 2000;
const MAX_BLANK_LINES = 3;

const weightOf = (text: string) =>
  LINE_WEIGHT + text.length + (text.includes("⟦") ? MARK_WEIGHT * (text.split("⟦").length - 1) : 0);

/** A run of blank lines could push the rest of a command out of sight. */
const markBlankLines = (all: Iterable<Line>): Iterable<Line> =>
  replaceRuns(
    all,
    (line, first) => line.kind === first.kind && line.text.trim() === "",
    ({ lines, length }) =>
      length > MAX_BLANK_LINES ? [{ ...lines[0], text: mark(plural(length, "blank line")) }] : lines,
    MAX_BLANK_LINES,
  );

/** A very long line goes in pieces, of which only the first is numbered. */
function* piecesOf(line: Line): Generator<Line> {
  for (let start = 0; start < line.text.length; ) {
    const text = beginningOf(line.text.slice(start), MAX_LINE_LENGTH);
    yield { ...line, text, number: start === 0 ? line.number : undefined };
    start += text.length;
  }
}

function* splitByWeight(blocks: Iterable<LazyBlock>, limit: number): Generator<Block[], undefined> {
  let page: Block[] = [];
  let weight = 0;
  function startsPage(text: string): boolean {
    const needed = Math.max(weightOf(text), limit / MAX_PAGE_LINES);
    const isFull = weight > 0 && weight + needed > limit;
    weight = isFull ? needed : weight + needed;
    return isFull;
  }
  for (const block of blocks) {
    let lines: Line[] = [];
    if (startsPage(`${block.label ?? ""}${block.note ?? ""}`)) yield page.splice(0);
    for (const line of markBlankLines(block.lines)) {
      for (const piece of line.text.length > MAX_LINE_LENGTH ? piecesOf(line) : [line]) {
        if (startsPage(piece.text)) {
          yield lines.length > 0 ? [...page, { ...block, lines }] : page;
          [page, lines] = [[], []];
        }
        lines.push(piece);
      }
    }
    page.push({ ...block, lines });
  }
  yield page;
}

/** Together the pages hold every line. There is always at least one. */
export const pagesOf = (blocks: LazyBlock[]): Iterable<Block[]> => splitByWeight(blocks, PAGE_WEIGHT);

/** As much as suits a card in a list. */
export function previewOf(blocks: LazyBlock[]): { blocks: Block[]; whole: boolean } {
  const [first = [], second] = splitByWeight(blocks, PREVIEW_WEIGHT);
  return { blocks: first, whole: second === undefined };
}

const cutAt = (lines: Iterable<Line>, count: number, last: Line): Iterable<Line> =>
  lazily(function* () {
    let left = count;
    for (const line of lines) {
      if (left-- === 0) break;
      yield line;
    }
    yield last;
  });

/** The start of raw blocks: plenty to make a preview from. Unchanged lines are free, since they get folded. */
export function openingOf(blocks: LazyBlock[]): { blocks: LazyBlock[]; whole: boolean } {
  let left = OPENING_WEIGHT;
  for (const [index, block] of blocks.entries()) {
    left -= LINE_WEIGHT;
    if (left < 0) return { blocks: blocks.slice(0, index), whole: false };
    let count = 0;
    for (const line of block.lines) {
      const weight = mayBeFolded(line) ? 0 : LINE_WEIGHT + line.text.length;
      if (weight > left) {
        const lines = cutAt(block.lines, count, { ...line, text: line.text.slice(0, left) });
        return { blocks: [...blocks.slice(0, index), { ...block, lines }], whole: false };
      }
      left -= weight;
      count++;
    }
  }
  return { blocks, whole: true };
}

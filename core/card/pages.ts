import type { Block, Line } from "./card";
import { replaceRuns } from "./diff";
import { beginningOf, mark } from "./marks";
import { plural } from "./plural";

// A weight is roughly what text costs to send and draw: its length, and more for each line and mark.
const LINE_WEIGHT = 50;
const MARK_WEIGHT = 20;
const PREVIEW_WEIGHT = 5000;
// Far more than a preview holds, so that a secret which begins in the preview also ends in the opening.
const OPENING_WEIGHT = 100_000;
const PAGE_WEIGHT = 1_000_000;
const MAX_LINE_LENGTH = 2000;
const MAX_BLANK_LINES = 3;

const weightOf = (text: string) => LINE_WEIGHT + text.length + MARK_WEIGHT * (text.split("⟦").length - 1);

/** A run of blank lines could push the rest of a command out of sight. */
const markBlankLines = (lines: Line[]): Line[] =>
  replaceRuns(
    lines,
    (line, first) => line.kind === first.kind && line.text.trim() === "",
    (run) =>
      run.length > MAX_BLANK_LINES ? [{ ...run[0], text: mark(plural(run.length, "blank line")) }] : run,
  );

/** A very long line goes in pieces, of which only the first is numbered. */
function* piecesOf(line: Line): Generator<Line> {
  let start = 0;
  do {
    const text = beginningOf(line.text.slice(start), MAX_LINE_LENGTH);
    yield { ...line, text, number: start === 0 ? line.number : undefined };
    start += text.length;
  } while (start < line.text.length);
}

function* splitByWeight(blocks: Block[], limit: number): Generator<Block[], undefined> {
  let page: Block[] = [];
  let weight = 0;
  for (const block of blocks) {
    let lines: Line[] = [];
    function* makeRoomFor(text: string): Generator<Block[]> {
      const needed = weightOf(text);
      if (weight > 0 && weight + needed > limit) {
        yield lines.length > 0 ? [...page, { ...block, lines }] : page;
        [page, lines, weight] = [[], [], 0];
      }
      weight += needed;
    }
    yield* makeRoomFor(`${block.label ?? ""}${block.note ?? ""}`);
    for (const line of markBlankLines(block.lines)) {
      for (const piece of piecesOf(line)) {
        yield* makeRoomFor(piece.text);
        lines.push(piece);
      }
    }
    page.push({ ...block, lines });
  }
  yield page;
}

/** Together the pages hold every line. There is always at least one. */
export const pagesOf = (blocks: Block[]): Block[][] => [...splitByWeight(blocks, PAGE_WEIGHT)];

/** As much as suits a card in a list. */
export function previewOf(blocks: Block[]): { blocks: Block[]; whole: boolean } {
  const [first = [], second] = splitByWeight(blocks, PREVIEW_WEIGHT);
  return { blocks: first, whole: second === undefined };
}

/** The start of raw blocks: plenty to make a preview from. Unchanged lines are free, since they get folded. */
export function openingOf(blocks: Block[]): { blocks: Block[]; whole: boolean } {
  let left = OPENING_WEIGHT;
  for (const [blockIndex, block] of blocks.entries()) {
    for (const [index, line] of block.lines.entries()) {
      const weight = line.kind === "context" ? 0 : LINE_WEIGHT + line.text.length;
      if (weight > left) {
        const lines = [...block.lines.slice(0, index), { ...line, text: line.text.slice(0, left) }];
        return { blocks: [...blocks.slice(0, blockIndex), { ...block, lines }], whole: false };
      }
      left -= weight;
    }
  }
  return { blocks, whole: true };
}

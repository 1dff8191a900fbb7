import type { Line, Token } from "./card";
import { replaceRuns } from "./lines";

const WORD = /⟦[^⟧]*⟧|[\p{L}\p{M}\p{N}_]+|./gsu;

function sharedLength(before: string[], after: string[]): { words: number; characters: number } {
  let words = 0;
  while (words < before.length && before[words] === after[words]) words++;
  return { words, characters: before.slice(0, words).join("").length };
}

function emphasise(line: Line, start: number, end: number): Line {
  let offset = 0;
  const tokens = (line.tokens ?? [{ text: line.text }]).flatMap((token): Token[] => {
    const [from, to] = [Math.max(0, start - offset), Math.max(0, end - offset)];
    offset += token.text.length;
    return [
      { ...token, text: token.text.slice(0, from) },
      { ...token, text: token.text.slice(from, to), changed: true },
      { ...token, text: token.text.slice(to) },
    ].filter(({ text }) => text);
  });
  return { ...line, tokens };
}

/** All that lies between the common beginning and the common end, so that no change is left unmarked. */
function emphasiseAgainst(line: Line, other: Line): Line {
  const [own, others] = [line.text.match(WORD) ?? [], other.text.match(WORD) ?? []];
  const head = sharedLength(own, others);
  const tail = sharedLength(own.slice(head.words).reverse(), others.slice(head.words).reverse());
  const alike = head.characters + tail.characters > Math.min(line.text.length, other.text.length) / 2;
  return alike ? emphasise(line, head.characters, line.text.length - tail.characters) : line;
}

/** Where lines are replaced one for one, points out the words that differ. */
export const emphasiseChanges = (lines: Iterable<Line>): Line[] => [
  ...replaceRuns(
    lines,
    ({ kind }) => kind === "add" || kind === "remove",
    ({ lines: run }) => {
      const half = run.length / 2;
      const paired =
        run.length % 2 === 0 && run.every(({ kind }, index) => kind === (index < half ? "remove" : "add"));
      return paired
        ? run.map((line, index) => emphasiseAgainst(line, run[(index + half) % run.length] ?? line))
        : run;
    },
  ),
];

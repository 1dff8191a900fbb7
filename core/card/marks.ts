// A mark such as `⟦U+202E⟧` stands for something that could not be seen, or must not be. It is plain text,
// so it works in every channel, and the brackets are themselves marked wherever an agent writes them.

export const mark = (label: string): string => `⟦${label}⟧`;

/** Splitting at this gives text and the labels of marks in turn. */
export const MARK = /⟦([^⟦⟧]*)⟧/;

const UNSEEN = String.raw`[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc\u{1d159}⟦⟧]`;
// Tall stacks of accents are drawn over the neighbouring lines.
const STACKED_ACCENT = String.raw`(?<=\p{M}{4})\p{M}`;
// Emoji are spelt with a selector and joiners, which hide nothing there.
const EMOJI_GLUE = String.raw`(?<=\p{Extended_Pictographic})\ufe0f|(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d\p{Extended_Pictographic}`;

const HIDDEN = new RegExp(
  String.raw`(?=[^\x20-\x7e\n\t])(?!${EMOJI_GLUE})(${UNSEEN}|${STACKED_ACCENT})\1{0,9999}`,
  "gu",
);
// A Cyrillic or Greek letter in a Latin word, where it can pass for a Latin one. The `n` of `\n` is no word.
const LOOK_ALIKE = /([\p{sc=Cyrillic}ΑΒΕΖΗΙΚΜΝΟΡΤΥΧνο])(?:(?=[A-Za-z])|(?<=(?<!\\)[A-Za-z].))/gu;
const LONG_GAP = /[ \t]{8,}/g;
const LONG_GAP_COLUMNS = 40;
const TAB_COLUMNS = 4;

function markRun(run: string, character: string): string {
  const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  const count = run.length / character.length;
  return mark(count > 1 ? `U+${code} ×${count}` : `U+${code}`);
}

function markGap(gap: string): string {
  const columns = gap.slice(0, LONG_GAP_COLUMNS).replaceAll("\t", " ".repeat(TAB_COLUMNS)).length;
  return columns < LONG_GAP_COLUMNS ? gap : mark(`${gap.length} blanks`);
}

const JOINED_AT_ONCE = 10_000;

/** `String.replace` would hold every match at once, and there can be millions. */
function replaceEach(
  text: string,
  pattern: RegExp,
  replace: (match: string, group: string) => string,
): string {
  let replaced = "";
  let position = 0;
  const pieces: string[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    pieces.push(text.slice(position, match.index), replace(match[0], match[1] ?? ""));
    position = pattern.lastIndex;
    if (pieces.length >= JOINED_AT_ONCE) replaced += pieces.splice(0).join("");
  }
  return replaced + pieces.join("") + text.slice(position);
}

/** Makes visible whatever would draw nothing, pass for another letter, reorder text or push it out of sight. */
export const markHidden = (text: string): string =>
  replaceEach(replaceEach(replaceEach(text, HIDDEN, markRun), LOOK_ALIKE, markRun), LONG_GAP, markGap);

export const hasHiddenCharacters = (text: string): boolean => text.search(HIDDEN) !== -1;

/** The longest beginning of marked text, up to `length`, that splits neither a mark nor a character. */
export function beginningOf(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/⟦[^⟧]*$|\p{Surrogate}$/u, "");
}

/** Marked text on one line, with an ellipsis where it was cut. */
export function abbreviate(text: string, length: number): string {
  const whole = text.trim();
  const beginning = beginningOf(whole, length);
  return beginning.replace(/\s*\n\s*/g, " ↵ ") + (beginning.length < whole.length ? "…" : "");
}

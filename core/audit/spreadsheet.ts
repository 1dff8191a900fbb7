// Spreadsheets skip blanks and controls before a formula, and take full-width signs for plain ones.
const FORMULA = /^[\s\p{C}]*[=+\-@＝＋－＠]|^[\t\r\n']/u;
const NUMBER_OR_DATE = /^[\d\s.,:/%$€£()eE+-]*\d[\d\s.,:/%$€£()eE+-]*$|^(true|false)$/i;
const LONGEST_NUMBER = 64;

/** Puts an apostrophe before text that a spreadsheet would run, or would turn into a number or a date. */
export const asTextCell = (text: string): string =>
  FORMULA.test(text) || (text.length <= LONGEST_NUMBER && NUMBER_OR_DATE.test(text)) ? `'${text}` : text;

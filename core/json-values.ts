import { MAX_JSON_VALUES, MAX_NESTING } from "./limits";
import { Problem } from "./problem";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
/** With this bit set, a bracket is a brace. */
const BRACE_BIT = 0x20;
const OPENING_BRACE = 0x7b;
const CLOSING_BRACE = 0x7d;

export const tooDeep = () =>
  new Problem("invalid", `The message is nested deeper than the limit of ${MAX_NESTING} levels.`);

const tooMany = () =>
  new Problem(
    "too-large",
    `The message holds more than the limit of ${MAX_JSON_VALUES.toLocaleString("en")} JSON values.`,
  );

/** The position of the quote that ends a text. Searching natively is far quicker, until it meets an escaped quote. */
function endOfText(json: string, start: number): number {
  const quote = json.indexOf('"', start);
  if (quote === -1) return json.length;
  if (json.charCodeAt(quote - 1) !== BACKSLASH) return quote;
  let index = start;
  while (index < json.length && json.charCodeAt(index) !== QUOTE)
    index += json.charCodeAt(index) === BACKSLASH ? 2 : 1;
  return index;
}

/** Refuses JSON of very many values before it is parsed, since each costs far more than its few bytes. */
export function refuseManyValues(json: string): void {
  if (json.length <= MAX_JSON_VALUES) return;
  let values = 0;
  let depth = 0;
  for (let index = 0; index < json.length; index++) {
    const code = json.charCodeAt(index);
    const opens = (code | BRACE_BIT) === OPENING_BRACE;
    if (opens) depth++;
    else if ((code | BRACE_BIT) === CLOSING_BRACE) depth--;
    else if (code === QUOTE) index = endOfText(json, index + 1);
    if ((opens || code === COMMA) && ++values > MAX_JSON_VALUES)
      throw depth > MAX_NESTING + 1 ? tooDeep() : tooMany();
  }
}

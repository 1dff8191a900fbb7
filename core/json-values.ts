import { MAX_JSON_VALUES } from "./limits";
import { Problem } from "./problem";

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = [...'"\\,[{'].map((character) => character.charCodeAt(0));

/** Refuses JSON of very many values before it is parsed, since each costs far more than its few bytes. */
export function refuseManyValues(json: string): void {
  if (json.length <= MAX_JSON_VALUES) return;
  let values = 0;
  let inText = false;
  for (let index = 0; index < json.length; index++) {
    const code = json.charCodeAt(index);
    if (code === QUOTE) inText = !inText;
    else if (code === BACKSLASH) index++;
    else if (
      !inText &&
      (code === COMMA || code === BRACKET || code === BRACE) &&
      ++values > MAX_JSON_VALUES
    ) {
      const limit = MAX_JSON_VALUES.toLocaleString("en");
      throw new Problem("too-large", `The message holds more than the limit of ${limit} JSON values.`);
    }
  }
}

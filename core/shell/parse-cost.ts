const MAX_COST = 8_000_000;
const MAX_SEPARATORS = 4000;
const OPENER = /\$[({[]|[<>@?*+!]\(|\(\(|\[\[/g;
const FLAT_EXPANSION = /\$\{[\w:#%@/.-]*\}|\$\(\([\w $+*/%-]*\)\)|\$\([\w ./=+-]*\)/g;
const LEADING_HEREDOC = /^[\w ./~>&;=+-]*<< ?(['"])(\w+)\1[\w ./~>-]*\n/;

/** The text without the body of a quoted heredoc at its very start, which the parser only skips. */
function withoutLeadingHeredoc(text: string): string {
  const heredoc = LEADING_HEREDOC.exec(text);
  if (!heredoc) return text;
  const end = text.indexOf(`\n${heredoc[2]}`, heredoc[0].length - 1);
  return end === -1 ? "" : text.slice(end);
}

/**
 * The parser scans the rest of the text again at each level of an expansion that may nest, and again for each
 * level below it. This bounds that work before it starts, taking every such expansion as nested in the others.
 */
export function isCheapToParse(text: string): boolean {
  if (text.length < 100) return true;
  const parsed = withoutLeadingHeredoc(text);
  if ((parsed.match(/[;|&]/g)?.length ?? 0) > MAX_SEPARATORS) return false;
  const openers = parsed.replace(FLAT_EXPANSION, " ").match(OPENER)?.length ?? 0;
  return openers * (openers + 16) * parsed.length <= MAX_COST;
}

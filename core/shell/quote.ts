/**
 * Words as a command that a shell splits back into exactly those words.
 * `replaceAll` would leave two objects for each quote to the collector, which for millions takes seconds.
 */
export const quoteWords = (words: readonly string[]): string =>
  words
    .map((word, index) =>
      /^[\w@%+=:,./-]+$/.test(word) && !(index === 0 && word.includes("="))
        ? word
        : `'${word.split("'").join("'\\''")}'`,
    )
    .join(" ");

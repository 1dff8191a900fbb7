/** Words as a command that a shell splits back into exactly those words. */
export const quoteWords = (words: readonly string[]): string =>
  words
    .map((word, index) =>
      /^[\w@%+=:,./-]+$/.test(word) && !(index === 0 && word.includes("="))
        ? word
        : `'${word.replaceAll("'", "'\\''")}'`,
    )
    .join(" ");

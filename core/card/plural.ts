export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${count.toLocaleString("en-GB")} ${count === 1 ? noun : nouns}`;

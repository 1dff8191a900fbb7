import { MAX_SUBMISSION_BYTES } from "@/core/limits";
import { Flaw } from "./flaw";

/** Well above the largest entry, so that a file without line breaks is refused before it fills memory. */
const MAX_LINE_LENGTH = 4 * MAX_SUBMISSION_BYTES;

/** Gives each line of UTF-8 text, trimmed. Only a line feed ends one: JSON may hold U+2028 as it is. */
export async function readLines(
  chunks: AsyncIterable<Uint8Array>,
  take: (line: string) => void,
): Promise<void> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) take(line.trim());
    if (unfinished.length > MAX_LINE_LENGTH) throw new Flaw("The file has a line far longer than any entry.");
  }
  take((unfinished + decoder.decode()).trim());
}

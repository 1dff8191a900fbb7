/**
 * Each line of UTF-8 text, trimmed. Only a line feed ends one: JSON may hold U+2028 as it is, and since
 * Node 24 `readline` breaks there too.
 */
export async function* linesIn(
  chunks: AsyncIterable<Uint8Array>,
  maxLength = Number.POSITIVE_INFINITY,
): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) yield line.trim();
    if (unfinished.length > maxLength) throw new RangeError(`A line is longer than ${maxLength} characters.`);
  }
  const last = (unfinished + decoder.decode()).trim();
  if (last) yield last;
}

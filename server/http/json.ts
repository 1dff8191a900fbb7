import { MAX_NESTING } from "@/core/limits";
import { Problem } from "@/core/problem";

export const tooLarge = (maxBytes: number) =>
  new Problem("too-large", `The message is larger than the limit of ${maxBytes / 1024 / 1024} MB.`);

/** Refuses what would overflow the stack of whatever walks it later. Stops at the limit, so it cannot itself. */
export function refuseDeepNesting(value: unknown, depth = 1): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_NESTING) {
    throw new Problem("invalid", `The message is nested deeper than the limit of ${MAX_NESTING} levels.`);
  }
  for (const child of Object.values(value)) refuseDeepNesting(child, depth + 1);
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

function parseJson(bytes: ArrayBuffer | Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes) || "{}");
  } catch (error) {
    throw new Problem("malformed", `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}

async function readChunked(body: ReadableStream<Uint8Array>, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const reader = body.getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    size += part.value.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    chunks.push(part.value);
  }
  return Buffer.concat(chunks);
}

export async function readJson(request: Request, maxBytes: number): Promise<unknown> {
  const length = request.headers.get("content-length");
  if (Number(length) > maxBytes) throw tooLarge(maxBytes);
  const chunked = length === null && request.body;
  const value = parseJson(chunked ? await readChunked(chunked, maxBytes) : await request.arrayBuffer());
  refuseDeepNesting(value);
  return value;
}

import { readFileSync } from "node:fs";
import { Script } from "node:vm";
import { attempt } from "./files";

// Compiling the hook takes longer than running it, so `connect` keeps what V8 makes of it beside the source.

/** Each Node has a cache of its own. After an upgrade there is none, and the hook compiles its source. */
export const cachePathOf = (path: string) => `${path}.${process.version}-${process.arch}.cache`;

/** Gives a function of `module` and `require`. */
export const compileModule = (path: string, source: Buffer, cachedData?: Buffer) =>
  new Script(`(function (module, require) {${source}\n})`, { filename: path, cachedData });

/** V8 compares only the length of a source, so a cache starts with the source that it was made from. */
export function cachedCodeOf(path: string, source: Buffer): Buffer | undefined {
  const cache = attempt(() => readFileSync(cachePathOf(path)));
  return cache?.subarray(0, source.length).equals(source) ? cache.subarray(source.length) : undefined;
}

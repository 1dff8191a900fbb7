import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt } from "./files";

const MAX_LINKS = 40;

/** Where a write to `path` would land, even if nothing is there yet or a link dangles. */
export function realPathOf(path: string, linksFollowed = 0): string {
  const parent = dirname(path);
  if (parent === path || linksFollowed > MAX_LINKS) return path;
  const real = existsSync(path) && attempt(() => realpathSync.native(path));
  if (real) return real;
  const folder = realPathOf(parent, linksFollowed);
  const entry = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
  if (!entry?.isSymbolicLink()) return join(folder, basename(path));
  return realPathOf(resolve(folder, readlinkSync(path)), linksFollowed + 1);
}

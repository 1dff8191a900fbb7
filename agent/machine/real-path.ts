import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isWithin, type Place, resolvePath } from "@/core/action/paths";
import { isOnDrive, toWindows } from "@/core/action/windows-paths";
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

/**
 * This machine's own name for a path as the rules spell it. Windows signs in to any host that a path names,
 * so there nothing is looked up outside its drives and the project.
 */
export function nativePathOf(path: string, place: Place): string | undefined {
  if (!place.windows) return path;
  return isOnDrive(path) || isWithin(path, place.root) ? toWindows(path) : undefined;
}

/** `realPathOf`, from and to the rules' spelling. */
export function followLinks(path: string, place: Place): string {
  const native = nativePathOf(path, place);
  return native === undefined ? path : resolvePath(realPathOf(native), place);
}

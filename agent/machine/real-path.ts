import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isWithin, type Place, resolvePath } from "@/core/action/paths";
import { isOnDrive, toWindows } from "@/core/action/windows-paths";
import { attempt } from "./files";

const MAX_LINKS = 40;

/** What has been looked up during one call, whose paths mostly share their folders. */
export type KnownFolders = Map<string, string>;

/** Where a write to `path` would land, even if nothing is there yet or a link dangles. */
export function realPathOf(path: string, known: KnownFolders = new Map(), linksFollowed = 0): string {
  const parent = dirname(path);
  if (parent === path || linksFollowed > MAX_LINKS) return path;
  const entry = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
  const real = entry && attempt(() => realpathSync.native(path));
  if (real) return real;
  const folder = known.get(parent) ?? realPathOf(parent, known, linksFollowed);
  if (linksFollowed === 0) known.set(parent, folder);
  if (!entry?.isSymbolicLink()) return join(folder, basename(path));
  return realPathOf(resolve(folder, readlinkSync(path)), known, linksFollowed + 1);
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
export function followLinks(path: string, place: Place, known?: KnownFolders): string {
  const native = nativePathOf(path, place);
  return native === undefined ? path : resolvePath(realPathOf(native, known), place);
}

import { type Place, resolvePath } from "../action/paths";
import { GAP, type Word } from "./word";

/** A folder that is known only when the command runs. It lies outside every project. */
export const UNKNOWN_DIRECTORY = `/${GAP}`;
const MAX_DIRECTORIES = 12;

/** The folders in either list. Past a limit, the earliest and the latest stand for the rest. */
export function eitherDirectory(earlier: string[], later: string[]): string[] {
  if (earlier === later) return earlier;
  const all = [...new Set([...earlier, ...later])];
  if (all.length <= MAX_DIRECTORIES) return all;
  return [...new Set([...all.slice(0, 2), UNKNOWN_DIRECTORY, ...all.slice(3 - MAX_DIRECTORIES)])];
}

/** The path that a word names from a folder. Computed pieces stay as gaps. */
export const pathOf = (word: Word, place: Place, directory: string): string =>
  resolvePath(word.path ?? word.value.replace(/^~/, "./~"), place, directory);

/** The folders that `cd TARGET` may lead to. */
export function changeDirectory(from: string[], target: Word | undefined, place: Place): string[] {
  const known =
    target && target.value !== "-" && target.kind !== "glob" && !(target.path ?? target.value).includes(GAP);
  if (!known) return eitherDirectory(from, [UNKNOWN_DIRECTORY]);
  return [...new Set(from.map((directory) => pathOf(target, place, directory)))];
}

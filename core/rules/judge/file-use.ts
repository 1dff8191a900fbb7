import { isWithin, type Place, resolvePath } from "../../action/paths";
import { MAX_PATH_LENGTH } from "../../limits";
import { pathOf } from "../../shell/directories";
import type { Operand } from "../../shell/operand";
import { operandsOf } from "../../shell/operands";
import type { Step } from "../../shell/steps";
import { GAP } from "../../shell/word";
import { matchesName, parseNameGlob } from "../glob";
import { foldPath } from "../path-pattern";
import type { Context } from "./judgement";

export interface FileUse {
  path: string;
  use: Operand["use"];
  deep?: Operand["deep"];
  isGlob?: boolean;
  /** It may really be some other file, so nothing can allow it by its path. */
  doubtful?: boolean;
}

/** After a symlink or a glob, `..` does not lead back to where it seems to. Bash opens /dev/tcp as a socket. */
const MISLEADING = /(?:^|\/)(?!\.\.?\/)[^/]+\/+(?:\.\/+)*\.\.(?:\/|$)|^\/dev\/(?:tcp|udp)\//;
const MAY_MATCH_PARENT = /(?:^|\/)\.[*?[]/;

export function usesOf({ word, use, deep }: Operand, directories: string[], place: Place): FileUse[] {
  if (word.value.length > MAX_PATH_LENGTH)
    return use === "mention" ? [] : [{ path: `/${GAP}`, use, doubtful: true }];
  const isGlob = word.kind === "glob";
  const doubtful =
    word.kind === "computed" || MISLEADING.test(word.value) || (isGlob && MAY_MATCH_PARENT.test(word.value));
  const paths = directories.map((directory) => pathOf(word, place, directory));
  const distinct = paths.filter((path, index) => paths.indexOf(path) === index);
  return distinct.map((path) => ({ path, use, deep, isGlob, doubtful: doubtful || path.includes(GAP) }));
}

/** The files that one step of a script names. */
export function usesOfStep(step: Step, place: Place): FileUse[] {
  if (step.kind === "construct") return [];
  if (step.kind === "redirect")
    return usesOf({ word: step.target, use: step.access }, step.directories, place);
  // A launcher's arguments are those of the command inside it, which knows better what they are.
  const handsOn = step.inner.some(
    (inner) => inner.kind === "command" && inner.words.at(-1) === step.words.at(-1),
  );
  const files: FileUse[] = [];
  for (const operand of operandsOf(step.words)) {
    if (operand.use !== "mention" || !handsOn) files.push(...usesOf(operand, step.directories, place));
  }
  return files;
}

export const reachesInside = ({ use, deep }: FileUse): boolean => use === "remove" || Boolean(deep);

/** Whether changing a folder in this way may change a path inside it. */
export function takesAlong(file: FileUse, inside: string): boolean {
  if (typeof file.deep !== "string") return reachesInside(file);
  const glob = parseNameGlob(foldPath(file.deep));
  return inside.split("/").some((name) => matchesName(glob, name));
}

/** What a path may turn out to be, where its start is computed or a glob: one in the project or the home folder. */
export function guessesAt({ path, isGlob }: FileUse, { root, home }: Place): string[] {
  const gap = path.lastIndexOf(`${GAP}/`);
  if (gap !== -1) return [root, home].map((anchor) => anchor + path.slice(gap + 1));
  if (!isGlob || isWithin(path, root)) return [];
  const names = path.split("/");
  return [root, home].flatMap((anchor) => {
    const leading = anchor.split("/");
    const fits = leading.every((name, index) => matchesName(parseNameGlob(names[index] ?? ""), name));
    return fits ? [anchor, ...names.slice(leading.length)].join("/") : [];
  });
}

export function normaliseRealPaths(reported: Record<string, string> = {}, place: Place): Map<string, string> {
  return new Map(
    Object.entries(reported).map(([path, real]) => [resolvePath(path, place), resolvePath(real, place)]),
  );
}

/** Where a path really leads, going by the longest part of it that was reported as a symlink. */
function realPathOf(path: string, { realPaths, budget }: Context): string {
  for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
    budget.spend(4 + (end >> 3));
    const real = realPaths.get(path.slice(0, end));
    if (real !== undefined) return real + path.slice(end);
  }
  return path;
}

/**
 * The spellings of a path: as given, and where it leads. When the project or the home folder is itself
 * behind a symlink, `ends` spells the target from there again, while `all` has every form.
 */
export function spellingsOf(path: string, context: Context): { ends: string[]; all: string[] } {
  if (context.realPaths.size === 0) return { ends: [path], all: [path] };
  const real = realPathOf(path, context);
  for (const anchor of [context.place.root, context.place.home]) {
    const realAnchor = realPathOf(anchor, context);
    if (realAnchor === anchor || !isWithin(real, realAnchor)) continue;
    const respelt = anchor + real.slice(realAnchor.length);
    return { ends: [path, respelt], all: [path, respelt, real] };
  }
  return { ends: [path, real], all: [path, real] };
}

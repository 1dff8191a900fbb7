import { isWithin, type Place, UNKNOWN_HOME } from "../action/paths";
import { matchesName, matchesSequence, mayOverlap, type NameGlob, parseNameGlob } from "./glob";

/** `**` */
const ANY_DEPTH = null;
/** Where the agent reported no home folder, a deny or ask rule takes any of these for it. */
const LIKELY_HOME = /^\/root\b|^(?:\/[a-z])?\/(?:home|users)\/[^/]+/i;
type Segment = NameGlob | typeof ANY_DEPTH;

/** A gitignore pattern below an anchor. It also covers whatever is below its matches. */
export interface PathPattern {
  anchor: "filesystem" | "home" | "project";
  /** How many folders above the anchor it starts, for a pattern that begins with `..`. */
  levelsUp: number;
  segments: Segment[];
  /** A deny or ask rule ignores case, as many file systems do. */
  ignoreCase: boolean;
}

/** One spelling of a path, whatever its case and Unicode form. */
export const foldPath = (path: string): string => path.normalize().toLowerCase();

function splitAnchor(text: string): [PathPattern["anchor"], string] {
  if (text.startsWith("//")) return ["filesystem", text];
  if (/^[A-Za-z]:[\\/]/.test(text))
    return ["filesystem", `${text[0]?.toLowerCase()}/${text.slice(3).replaceAll("\\", "/")}`];
  return text === "~" || text.startsWith("~/") ? ["home", text.slice(1)] : ["project", text];
}

export function parsePathPattern(text: string, restricts: boolean): PathPattern {
  const [anchor, rest] = splitAnchor(restricts ? foldPath(text) : text);
  const names: string[] = [];
  let levelsUp = 0;
  for (const name of rest.split("/")) {
    if (name === "..") levelsUp += names.pop() === undefined ? 1 : 0;
    else if (name !== "" && name !== ".") names.push(name);
  }
  const relative = anchor === "project" && !rest.startsWith("/") && levelsUp === 0;
  const bareName = names.length === 1 && (restricts || !rest.startsWith("./"));
  const floats = relative && (bareName || (restricts && names.length === 2 && names[1] === "**"));
  const segments = names.map((name): Segment => (name === "**" ? ANY_DEPTH : parseNameGlob(name)));
  return {
    anchor,
    levelsUp,
    segments: [...(floats ? ([ANY_DEPTH] as const) : []), ...segments, ANY_DEPTH],
    ignoreCase: restricts,
  };
}

const isAnyDepth = (segment: Segment) => segment === ANY_DEPTH;
const acceptsName = (segment: Segment, name: string) => segment !== ANY_DEPTH && matchesName(segment, name);
const acceptsGlob = (segment: Segment, name: string) =>
  segment !== ANY_DEPTH && mayOverlap(segment, parseNameGlob(name));

/** The names of a path below the pattern's anchor. Undefined if it lies elsewhere. */
function namesBelowAnchor(pattern: PathPattern, path: string, place: Place): string[] | undefined {
  let base = pattern.anchor === "filesystem" ? "/" : pattern.anchor === "home" ? place.home : place.root;
  if (base === UNKNOWN_HOME && pattern.ignoreCase) base = LIKELY_HOME.exec(path)?.[0] ?? base;
  if (pattern.levelsUp > 0) base = base.split("/").slice(0, -pattern.levelsUp).join("/") || "/";
  const [folder, file] = pattern.ignoreCase ? [foldPath(base), foldPath(path)] : [base, path];
  return isWithin(file, folder) ? file.slice(folder.length).split("/").filter(Boolean) : undefined;
}

/** With `isGlob`, whether the shell could expand the path to a match. */
export function matchesPath(pattern: PathPattern, path: string, place: Place, isGlob = false): boolean {
  const names = namesBelowAnchor(pattern, path, place);
  return !!names && matchesSequence(pattern.segments, names, isAnyDepth, isGlob ? acceptsGlob : acceptsName);
}

/** Whether a folder is on the way to what the pattern names, so that removing or moving it takes that along. */
export function leadsToPath(pattern: PathPattern, folder: string, place: Place): boolean {
  const names = namesBelowAnchor(pattern, folder, place);
  return !!names && names.every((name, index) => acceptsName(pattern.segments[index] ?? ANY_DEPTH, name));
}

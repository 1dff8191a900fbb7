import { posix } from "node:path";
import type { Call } from "./action";

/** Stands in for a home folder that the agent did not report, so that `~/x` is never inside the project. */
export const UNKNOWN_HOME = "/~";

/** The folders against which a call's paths are read. */
export interface Place {
  root: string;
  directory: string;
  home: string;
  windows: boolean;
}

/** Most paths have no empty, `.` or `..` name, and resolving one costs more than the rest of a ruling. */
const ALREADY_NORMAL = /^(?!.*(?:\/[./]|\/$))[\w/][\w./-]*$/;

const isWindowsPath = (path: string): boolean => /^(?:[A-Za-z]:[\\/]|\\\\)/.test(path);

/** Windows ignores a stream's name and trailing dots and spaces, so `.git.` and `.env::$DATA` are aliases. */
function windowsName(name: string): string {
  if (name === "." || name === "..") return name;
  let end = name.includes(":") ? name.indexOf(":") : name.length;
  while (name[end - 1] === "." || name[end - 1] === " ") end--;
  return end === 0 && name.startsWith("..") ? ".." : name.slice(0, end);
}

/** `C:\Users\dev` becomes `/c/Users/dev`, as in Claude Code's rules. */
const fromWindows = (path: string): string =>
  path
    .replaceAll("\\", "/")
    .replace(/^\/\/[?.]\//, "")
    .replace(/^([A-Za-z]):/, (_, drive: string) => `/${drive.toLowerCase()}/`)
    .split("/")
    .map(windowsName)
    .join("/");

/** The absolute, normalised form of a path. A leading `~` is the home folder. */
export function resolvePath(path: string, place: Place, directory = place.directory): string {
  if (!place.windows && ALREADY_NORMAL.test(path)) {
    return path.startsWith("/") ? path : `${directory === "/" ? "" : directory}/${path}`;
  }
  const portable = place.windows || isWindowsPath(path) ? fromWindows(path) : path;
  if (portable === "~" || portable.startsWith("~/"))
    return posix.resolve(place.home, `.${portable.slice(1)}`);
  return posix.resolve(directory, portable);
}

export function placeOf({ session, facts }: Pick<Call, "session" | "facts">): Place {
  const place = { root: "/", directory: "/", home: UNKNOWN_HOME, windows: isWindowsPath(session.cwd) };
  if (session.home) place.home = resolvePath(session.home, place);
  place.root = resolvePath(session.cwd, place);
  place.directory = facts?.cwd ? resolvePath(facts.cwd, place, place.root) : place.root;
  return place;
}

export const isWithin = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (folder === "/" || path.length === folder.length || path[folder.length] === "/");

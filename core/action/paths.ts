import { posix } from "node:path";
import type { Call } from "./action";
import { isWindowsPath, resolveOnWindows } from "./windows-paths";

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

/** The absolute, normalised form of a path. A leading `~` is the home folder. */
export function resolvePath(path: string, place: Place, directory = place.directory): string {
  if (place.windows) return resolveOnWindows(path, directory, place.home);
  if (ALREADY_NORMAL.test(path))
    return path.startsWith("/") ? path : `${directory === "/" ? "" : directory}/${path}`;
  if (path === "~" || path.startsWith("~/")) return posix.resolve(place.home, `.${path.slice(1)}`);
  return posix.resolve(directory, path);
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

import { posix } from "node:path";

// Rules see `C:\Users\dev` as `/c/Users/dev`, as Claude Code's do, and `\\host\share` as `/unc/host/share`.

/** Starts a path that one program would read as one file, and the next as another. */
export const AMBIGUOUS = "/?";

const VOLUME = /^\/(?:[a-z]|unc\/[^/]+\/[^/]+)(?=\/|$)/;
const DEVICE_PREFIX = /^(?:[\\/]{2}[?.]|\\\?\?)[\\/]/;

export const isWindowsPath = (path: string): boolean => /^(?:[A-Za-z]:[\\/]|\\\\)/.test(path);

export const isOnDrive = (path: string): boolean => /^\/[a-z](?:\/|$)/.test(path);

const volumeOf = (path: string): string => VOLUME.exec(path)?.[0] ?? "";

/** Windows ignores a stream's name and trailing dots and spaces, so `.git.` and `.env::$DATA` are aliases. */
function windowsName(name: string): string {
  if (name === "." || name === "..") return name;
  let end = name.includes(":") ? name.indexOf(":") : name.length;
  while (name[end - 1] === "." || name[end - 1] === " ") end--;
  return end === 0 && name.startsWith("..") ? ".." : name.slice(0, end);
}

/** What a path starts from, and the rest of it. */
function split(path: string, directory: string, home: string): [start: string, rest: string] {
  if (DEVICE_PREFIX.test(path)) {
    const rest = path.replace(DEVICE_PREFIX, "");
    if (/^UNC[\\/]/i.test(rest)) return split(`\\${rest.slice(3)}`, directory, home);
    return isWindowsPath(rest) && rest[1] === ":" ? split(rest, directory, home) : [AMBIGUOUS, rest];
  }
  const [, host, share, below = ""] = /^[\\/]{2}([^\\/]+)[\\/]+([^\\/]+)(.*)/s.exec(path) ?? [];
  if (share) return [`/unc/${host}/${share}`, below];
  const [, letter, rest = ""] = /^(?:([a-z]):|\/(?=[a-z](?:[\\/]|$)))(.*)/is.exec(path) ?? [];
  if (letter) {
    const drive = `/${letter.toLowerCase()}`;
    // `C:name` starts from that drive's own current folder.
    return [/^[\\/]/.test(rest) ? drive : volumeOf(directory) === drive ? directory : AMBIGUOUS, rest];
  }
  if (rest) return [`/${rest.charAt(0).toLowerCase()}`, rest.slice(1)];
  if (/^~(?:[\\/]|$)/.test(path)) return [home, path.slice(1)];
  if (path.startsWith("\\")) return [volumeOf(directory) || AMBIGUOUS, path];
  return path.startsWith("/") ? [volumeOf(path), path.slice(volumeOf(path).length)] : [directory, path];
}

export function resolveOnWindows(path: string, directory: string, home: string): string {
  const [start, rest] = split(path, directory, home);
  const volume = volumeOf(start);
  const below = posix.join(".", start.slice(volume.length), rest.split(/[\\/]/).map(windowsName).join("/"));
  const resolved = posix.resolve(volume || "/", below);
  // Windows stops `..` at the top of a drive, and Git Bash goes on to the other drives.
  const leavesVolume = /^\.\.(?:\/|$)/.test(below) || volumeOf(resolved) !== volume;
  return leavesVolume ? posix.resolve(AMBIGUOUS, `.${resolved}`) : resolved;
}

/** A resolved path as Windows itself spells it. */
export const toWindows = (path: string): string =>
  path
    .replace(/^\/unc\//, "//")
    .replace(/^\/([a-z])(?:\/|$)/, (_, letter: string) => `${letter.toUpperCase()}:/`)
    .replaceAll("/", "\\");

import { messageOf } from "@/agent/client/failure";

const FILE_FAULTS: Record<string, string> = {
  ENOENT: "does not exist. Check the path.",
  ENOTDIR: "has a file where a folder should be. Check the path.",
  EISDIR: "is a folder. Name a file.",
  EACCES: "is closed to this user. Change its permissions, or run this as its owner.",
  EROFS: "is on a read-only disk. Choose another place.",
  ENOSPC: "cannot be written, since the disk is full. Make room, and run this again.",
};

/** Node's own words for a file's fault name a system call, and no remedy. */
export function describeFailure(error: unknown): string {
  const { code = "", path = "The path given" } = Object(error) as NodeJS.ErrnoException;
  return Object.hasOwn(FILE_FAULTS, code) ? `${path} ${FILE_FAULTS[code]}` : messageOf(error);
}

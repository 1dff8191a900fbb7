import { attempt } from "./files";

export const onWindows = (): boolean => process.platform === "win32";

/** Never from the environment, which a repository's settings can change for a hook. */
export const systemFolder = (folders: { linux: string; darwin?: string; win32: string }): string =>
  folders[process.platform as keyof typeof folders] ?? folders.linux;

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** False once no process is left in the group that `leader` began. */
export function signalGroup(leader: number | undefined, signal: NodeJS.Signals | 0): boolean {
  return attempt(() => leader && process.kill(-leader, signal)) === true;
}

/** Windows gives an orphan no new parent. */
export const isStillParent = (pid: number): boolean => (onWindows() ? isRunning(pid) : process.ppid === pid);

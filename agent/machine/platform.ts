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

/** Windows gives an orphan no new parent. */
export const isStillParent = (pid: number): boolean => (onWindows() ? isRunning(pid) : process.ppid === pid);

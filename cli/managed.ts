import { userInfo } from "node:os";

export function requireRoot(): void {
  if (process.geteuid?.() !== 0)
    throw new Error("--managed writes system-wide settings, so run it with sudo.");
}

/** Under sudo, the token belongs in the home of the person who ran it. Gives a way back to root. */
export function actAsInvoker(): () => void {
  const { SUDO_UID, SUDO_GID } = process.env;
  if (!SUDO_UID || !SUDO_GID) return () => {};
  process.setegid?.(Number(SUDO_GID));
  process.seteuid?.(Number(SUDO_UID));
  process.env.HOME = userInfo().homedir;
  return () => {
    process.seteuid?.(0);
    process.setegid?.(0);
  };
}

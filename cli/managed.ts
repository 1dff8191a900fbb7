import { mkdtempSync, rmdirSync } from "node:fs";
import { userInfo } from "node:os";
import { attempt } from "@/agent/machine/files";
import { MANAGED_HOME } from "@/agent/machine/home";
import { onWindows } from "@/agent/machine/platform";

// Under sudo, the system's settings are written as root, and the token belongs to the person who ran it.

/** On Windows, only an elevated process may make a folder among the programs. */
const isPrivileged = () =>
  onWindows() ? attempt(() => rmdirSync(mkdtempSync(MANAGED_HOME)) ?? true) : process.geteuid?.() === 0;

export function requireRoot(): void {
  const how = onWindows() ? "as an administrator" : "with sudo";
  if (!isPrivileged()) throw new Error(`--managed writes system-wide settings, so run it ${how}.`);
  // Every user's agent must be able to read what root writes.
  process.umask(0o022);
}

function invoker(): { uid: number; gid: number } | undefined {
  const { SUDO_UID, SUDO_GID } = process.env;
  return SUDO_UID && SUDO_GID ? { uid: Number(SUDO_UID), gid: Number(SUDO_GID) } : undefined;
}

export function adoptInvokersHome(): void {
  const person = invoker();
  if (!person) return;
  // Node can look up only the effective user.
  process.seteuid?.(person.uid);
  process.env.HOME = userInfo().homedir;
  process.seteuid?.(0);
}

export function becomeInvoker(): void {
  const person = invoker();
  if (!person) return;
  adoptInvokersHome();
  process.setgroups?.([person.gid]);
  process.setgid?.(person.gid);
  process.setuid?.(person.uid);
}

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../hook/session";
import { attempt, readJson, writeJson } from "../../machine/files";
import { agentFolder } from "../../machine/home";
import { isRunning, onWindows } from "../../machine/platform";
import { codexHome, controlSocketPath } from "../paths";

// How the hooks find the bridge of their Codex home. They load this, so it imports nothing heavy.

interface Presence {
  pid: number;
  /** The threads whose prompts the bridge will receive. */
  threads: string[];
}

/** A running bridge touches its lock twice in this time. */
export const LOCK_STALE_MS = 10_000;

export const presencePath = () => join(agentFolder("codex"), "bridges", `${digestOf(codexHome())}.json`);

export const announce = (threads: string[]) =>
  attempt(() => writeJson(presencePath(), { pid: process.pid, threads } satisfies Presence));

function runningBridge(): Presence | undefined {
  const presence = readJson<Presence>(presencePath());
  const touchedAt = attempt(() => statSync(`${presencePath()}.lock`).mtimeMs) ?? 0;
  const isAlive = presence && isRunning(presence.pid);
  return isAlive && Date.now() - touchedAt < LOCK_STALE_MS ? presence : undefined;
}

export const isBridged = (threadId: string): boolean => runningBridge()?.threads.includes(threadId) ?? false;

/** `codex exec`, and a terminal with no background server, open no socket to join. On Windows, Node cannot join one. */
export const needsBridge = (): boolean => !onWindows() && existsSync(controlSocketPath()) && !runningBridge();

import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { lock } from "proper-lockfile";
import { Client } from "../../client/client";
import { readConnection } from "../../machine/connection";
import { AppServer } from "../app-server";
import { controlSocket } from "../control-socket";
import { Bridge } from "./bridge";
import { announce, LOCK_STALE_MS, presencePath } from "./presence";

/** A model's every token would otherwise wake this process. */
const UNWANTED_NEWS = [
  ...["item/agentMessage/delta", "item/plan/delta", "item/commandExecution/outputDelta"],
  ...["item/reasoning/summaryTextDelta", "item/reasoning/textDelta", "item/completed", "turn/diff/updated"],
];
const CHECK_CONNECTION_MS = 5000;

/** Serves Codex's background server until that ends, or until Codex is disconnected or connected afresh. */
export async function runBridge(): Promise<void> {
  const connection = readConnection("codex");
  if (!connection) return;
  const codex = new AppServer();
  const stop = () => codex.close();

  mkdirSync(dirname(presencePath()), { recursive: true, mode: 0o700 });
  const locking = { realpath: false, stale: LOCK_STALE_MS, onCompromised: stop };
  const unlock = await lock(presencePath(), locking).catch(() => undefined);
  if (!unlock) return;
  announce([]);

  const bridge = new Bridge(codex, new Client(connection));
  const working = new Set<Promise<void>>();
  codex.onMessage = (message) => {
    const work = bridge.receive(message).then(() => void working.delete(work));
    working.add(work);
  };
  const isCurrent = () => JSON.stringify(readConnection("codex")) === JSON.stringify(connection);
  const checking = setInterval(() => isCurrent() || stop(), CHECK_CONNECTION_MS);
  process.once("SIGTERM", stop);
  try {
    // Without the experimental fields, a command's extra permissions would be missing from its card.
    await codex.join(controlSocket(), { experimentalApi: true, optOutNotificationMethods: UNWANTED_NEWS });
    await bridge.threads.joinLoaded();
    await codex.ended;
  } finally {
    clearInterval(checking);
    stop();
    bridge.withdrawAll("session-ended");
    await unlock().catch(() => {}); // A lock that was lost cannot be released.
    await Promise.all(working);
  }
}

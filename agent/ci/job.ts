import { existsSync, mkdirSync, openSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Adapter } from "../adapter";
import { Client } from "../client/client";
import { type Connection, connectionPath, readConnection } from "../machine/connection";
import { namesIn } from "../machine/files";
import { agentFolder } from "../machine/home";
import { isRunning } from "../machine/platform";
import type { Bundle } from "../setup/bundle";
import { connectAgent, disconnectAgent } from "../setup/connect";
import type { Dialogue } from "../setup/setup";
import { readLedger } from "./ledger";

/** Nobody is there to ask, and a job's settings are its author's choice. */
const dialogue: Dialogue = { say: (line) => console.error(line), confirm: async () => false };

/** Who is using the agent's connection in this home folder, if anyone. */
export function holderOf({ name }: Adapter): string | undefined {
  const saved = readConnection(name);
  if (!saved?.job) return saved && "`countersign connect`";
  return isRunning(saved.job.pid) ? "another job" : undefined;
}

/** Connects the agent until `endJob`, and never in place of another connection. */
export async function beginJob(adapter: Adapter, connection: Connection, bundle: Bundle): Promise<void> {
  const { name, title } = adapter;
  const holder = holderOf(adapter);
  if (holder) {
    throw new Error(
      `${title} is already connected in this home folder, by ${holder}. Give the job a HOME of its own.`,
    );
  }
  // What a job left when its machine was switched off.
  if (existsSync(agentFolder(name))) await disconnectAgent(adapter, dialogue);
  lendConnection(name, connection);
  try {
    await connectAgent(adapter, connection, bundle, dialogue);
  } catch (error) {
    await disconnectAgent(adapter, dialogue);
    throw error;
  }
}

/** On Linux the hooks read the token through a file with no name, which goes with this process however it ends. */
function lendConnection(agentName: string, connection: Connection): void {
  const path = connectionPath(agentName);
  mkdirSync(agentFolder(agentName), { recursive: true, mode: 0o700 });
  const descriptor = openSync(path, "wx", 0o600);
  if (process.platform === "linux") {
    rmSync(path);
    symlinkSync(`/proc/${process.pid}/fd/${descriptor}`, path);
  }
  writeFileSync(descriptor, JSON.stringify(connection));
}

/** Every hook notes its session, so without one the agent ran none of them. */
export const hooksHaveRun = ({ name }: Adapter) => namesIn(join(agentFolder(name), "sessions")).length > 0;

/** Closes the cards that are still open. Any that the server cannot be told about close at their deadline. */
export async function closeCards({ name }: Adapter, connection: Connection): Promise<void> {
  const client = new Client(connection);
  // A hook that outlives its agent notes a refusal, and leaves its card to a watchdog that will find no token.
  const unpassed = readLedger(name).filter(({ outcome }) => outcome !== "passed");
  await Promise.allSettled(unpassed.map(({ id }) => client.withdraw(id, "cancelled")));
  const sessions = [...new Set(unpassed.map(({ sessionId }) => sessionId))];
  await Promise.allSettled(sessions.map((id) => client.report(id, { events: [{ type: "ended" }] })));
}

/** Removes the hooks and the token, and puts the agent's settings back. */
export const endJob = (adapter: Adapter): Promise<void> => disconnectAgent(adapter, dialogue);

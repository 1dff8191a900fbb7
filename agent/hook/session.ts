import { appendFileSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { hash as sha256 } from "fast-sha256";
import { DAY_MS } from "@/core/durations";
import type { Session } from "@/core/wire/submission";
import type { Adapter, HookInput, ToolCall } from "../adapter";
import { attempt, namesIn, readJson, readText, writeJson } from "../machine/files";
import { agentFolder } from "../machine/home";
import { repositoryAt } from "../machine/repository";
import { PauseNote } from "./pause-note";

const KEPT_MS = 30 * DAY_MS;

const RECENT_MS = DAY_MS;
const CALLS_FILE = "calls";
const UNANSWERED = "unanswered";

const sessionsFolder = (agentName: string) => join(agentFolder(agentName), "sessions");

export const sessionFolder = (agentName: string, sessionId: string) =>
  join(sessionsFolder(agentName), digestOf(sessionId));

/** If the hooks have seen this call: a way to tell whether they have since given up on it. */
export function findHookedCall(agentName: string, callId: string): { isUnanswered(): boolean } | undefined {
  const sessions = sessionsFolder(agentName);
  const path = namesIn(sessions)
    .map((name) => join(sessions, name, CALLS_FILE))
    .filter((path) => Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < RECENT_MS)
    .find((path) => readText(path)?.includes(` ${callId}\n`));
  if (!path) return undefined;
  return { isUnanswered: () => readText(path)?.includes(`${UNANSWERED} ${callId}\n`) ?? true };
}

/** Makes any text safe as a file's name. Loading `node:crypto` would take longer than hashing without it. */
export const digestOf = (value: unknown) =>
  Buffer.from(sha256(Buffer.from(JSON.stringify(value)))).toString("hex", 0, 16);

/** What one hook run leaves for the next. A full disk loses this memory, and stops no work. */
export class SessionMemory {
  readonly folder: string;
  readonly session: Session;
  readonly pause: PauseNote;

  constructor(adapter: Adapter, { sessionId, root }: HookInput) {
    this.folder = sessionFolder(adapter.name, sessionId);
    this.pause = new PauseNote(this.folder);
    const path = join(this.folder, "session.json");
    const known = readJson<Session>(path);
    this.session = known ?? {
      id: sessionId,
      agent: adapter.agent,
      cwd: root,
      home: homedir(),
      repository: repositoryAt(root),
    };
    if (!known) attempt(() => writeJson(path, this.session));
  }

  /** A prompt carries no call id, but the gate saw the same call just before. */
  rememberCallId(call: ToolCall): void {
    if (call.callId) attempt(() => appendFileSync(this.callsPath, `${keyOf(call)} ${call.callId}\n`));
  }

  recallCallId(call: ToolCall): string | undefined {
    const start = `${keyOf(call)} `;
    return readText(this.callsPath)
      ?.split("\n")
      .findLast((line) => line.startsWith(start))
      ?.slice(start.length);
  }

  /** Tells the Agent SDK's `canUseTool`, which leaves a call to the hook, that it must ask after all. */
  rememberUnanswered(callId: string | undefined): void {
    if (callId) attempt(() => appendFileSync(this.callsPath, `${UNANSWERED} ${callId}\n`));
  }

  rememberStop(turnId: string, message: string): void {
    attempt(() => writeJson(this.stopPath(turnId), message));
  }

  /** The reviewer's words, if they stopped this turn. */
  stopMessage(turnId: string | undefined): string | undefined {
    return turnId === undefined ? undefined : readJson<string>(this.stopPath(turnId));
  }

  forgetOldSessions(): void {
    const sessions = join(this.folder, "..");
    for (const folder of namesIn(sessions).map((name) => join(sessions, name))) {
      attempt(() => {
        const lastUsed = Math.max(...namesIn(folder).map((name) => statSync(join(folder, name)).mtimeMs));
        if (folder !== this.folder && Number.isFinite(lastUsed) && Date.now() - lastUsed > KEPT_MS) {
          rmSync(folder, { recursive: true });
        }
      });
    }
  }

  private get callsPath(): string {
    return join(this.folder, CALLS_FILE);
  }

  private stopPath(turnId: string): string {
    return join(this.folder, `stopped-${digestOf(turnId)}`);
  }
}

const keyOf = ({ tool, input, identity, facts }: ToolCall) =>
  digestOf([facts.subagent?.id, tool, identity ?? input]);

import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Request, WithdrawalCause } from "@/core/wire/request";
import type { SessionEvent } from "@/core/wire/session-events";
import { attempt, namesIn, readJson, writeJson } from "../machine/files";
import { isRunning } from "../machine/platform";

/** A call that had to wait for a decision, and that the agent has not yet reported as over. */
export interface OpenCall {
  requestId: string;
  /** The hook that waits. */
  pid: number;
  callId?: string;
  subagentId?: string;
  turnId?: string;
  outcome?: Pick<Request, "status" | "message"> & { waitedMs: number };
}

/** How a session's hooks, each a process of its own, tell one another what is waiting. */
export class OpenCalls {
  private readonly folder: string;

  constructor(sessionFolder: string) {
    this.folder = join(sessionFolder, "open");
  }

  all(): OpenCall[] {
    return namesIn(this.folder)
      .filter((name) => name.endsWith(".json"))
      .flatMap((name) => readJson<OpenCall>(join(this.folder, name)) ?? []);
  }

  save(call: OpenCall): void {
    attempt(() => writeJson(join(this.folder, `${call.requestId}.json`), call));
  }

  forget(requestId: string): void {
    for (const ending of ["json", "closed"])
      attempt(() => rmSync(join(this.folder, `${requestId}.${ending}`)));
  }

  /** Tells each waiting hook whose call these events end. That works even while the server is away. */
  close(events: SessionEvent[]): void {
    for (const call of this.all()) {
      const cause = events.map((event) => causeOfClosing(call, event)).find(Boolean);
      if (!cause) continue;
      if (isWaiting(call)) attempt(() => writeJson(join(this.folder, `${call.requestId}.closed`), cause));
      else this.forget(call.requestId);
    }
  }

  closedBecause(requestId: string): WithdrawalCause | undefined {
    return readJson(join(this.folder, `${requestId}.closed`));
  }
}

export const isWaiting = (call: OpenCall) => !call.outcome && isRunning(call.pid);

function causeOfClosing(call: OpenCall, event: SessionEvent): WithdrawalCause | undefined {
  switch (event.type) {
    case "call-ended":
      return event.callId === call.callId ? "answered-in-terminal" : undefined;
    case "turn-ended":
      return event.subagentId === call.subagentId ? "answered-in-terminal" : undefined;
    case "interrupted":
      if (call.subagentId) return undefined;
      return event.refusedPrompt ? "answered-in-terminal" : "interrupted";
    case "ended":
      return "session-ended";
    default:
      return undefined;
  }
}

import type { SessionEvent } from "@/core/wire/session-events";
import type { HookInput } from "../adapter";
import { isOutage } from "../client/failure";
import type { HookContext } from "./context";
import { isWaiting, OpenCalls } from "./open-calls";
import { RuleCache } from "./rule-cache";

const MAX_REPORTED_RULES = 5000;

/** Tells the server what happened in the session. No failure here stops the agent. */
export async function report(context: HookContext, input: HookInput): Promise<object | undefined> {
  const { adapter, link, memory } = context;
  const openCalls = new OpenCalls(memory.folder);
  const events = [...(input.events ?? []), ...leftovers(openCalls, input)];

  if (events.some(({ type }) => type === "started" || type === "prompt")) await adapter.bridge?.start();

  const turnEnd = events.find((event) => event.type === "turn-ended");
  if (turnEnd && adapter.continueTurn && openCalls.all().length > 0) {
    const message = await (await import("./open-turn")).keepTurnOpen(context, turnEnd.subagentId);
    if (message) return adapter.continueTurn(message);
  }
  if (events.length === 0) return undefined;

  const start = events.find((event) => event.type === "started");
  if (start) {
    const own = await adapter.ownSettings(memory.session.cwd);
    start.settings = {
      ...own,
      mode: start.settings?.mode ?? own.mode,
      rules: own.rules?.slice(0, MAX_REPORTED_RULES),
    };
    memory.forgetOldSessions();
  }

  openCalls.close(events);
  const { id, ...session } = memory.session;
  const failure = await link
    .contact(async (client) => {
      await client.report(id, { session, events });
      if (start) await new RuleCache(adapter.name, session.repository).refresh(client);
    })
    .then(
      () => undefined,
      (error: Error) => error,
    );
  return start && { systemMessage: greeting(link.connection.url, failure, start.settings?.mode) };
}

function leftovers(openCalls: OpenCalls, { leftoverCallIds = [] }: HookInput): SessionEvent[] {
  return openCalls
    .all()
    .filter((call) => isWaiting(call) && !openCalls.closedBecause(call.requestId))
    .flatMap(({ callId, turnId }) =>
      callId && leftoverCallIds.includes(callId) ? [{ type: "call-ended", callId, ran: false, turnId }] : [],
    );
}

function greeting(url: string, failure: Error | undefined, mode: string | undefined): string {
  if (!failure && mode === "auto")
    return `Countersign: your default mode is auto, which does not ask, so only calls that the team's rules hold go to ${url}`;
  if (!failure) return `Countersign: approvals for this session go to ${url}`;
  if (isOutage(failure)) return `Countersign: ${url} is not answering, so the team's cached rules apply.`;
  return `Countersign: ${failure.message} Run \`countersign doctor\`.`;
}

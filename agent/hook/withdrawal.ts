import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_DEADLINE_SECONDS } from "@/core/limits";
import type { WithdrawalCause } from "@/core/wire/request";
import { Client } from "../client/client";
import { isOutage } from "../client/failure";
import { type Connection, readConnection } from "../machine/connection";

/** Keeps trying through an outage, until the request has probably expired or the agent is disconnected. */
export async function withdrawThroughOutage(
  findConnection: () => Connection | undefined,
  id: string,
  cause: WithdrawalCause,
): Promise<void> {
  const giveUpAt = Date.now() + DEFAULT_DEADLINE_SECONDS * 1000;
  for (let pauseMs = 250; Date.now() < giveUpAt; pauseMs = Math.min(pauseMs * 2, 5000)) {
    const connection = findConnection();
    if (!connection) return;
    const failure = await new Client(connection).withdraw(id, cause).catch((error: unknown) => error);
    if (!isOutage(failure)) return;
    await sleep(pauseMs);
  }
}

export async function withdrawEventually(agentName: string, id: string, cause: WithdrawalCause) {
  // The agent's own report knows more, so it may come first.
  await sleep(1000);
  await withdrawThroughOutage(() => readConnection(agentName), id, cause);
}

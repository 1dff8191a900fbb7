import type { WithdrawalCause } from "@/core/wire/request";
import { leaveLastWill } from "../machine/last-will";

export interface Watchdog {
  /** Says how the wait is over. If the hook dies without a word, the request is withdrawn as interrupted. */
  release(how: WithdrawalCause | "ended"): void;
}

/** Codex kills a waiting hook with no signal, and a server that is away must still be told when it is back. */
export function startWatchdog(agentName: string, requestId: string): Watchdog {
  const withdrawAs = leaveLastWill([...process.argv.slice(1, 2), agentName, "--withdraw", requestId]);
  withdrawAs(["interrupted"]);
  return { release: (how) => withdrawAs(how === "ended" ? [] : [how]) };
}

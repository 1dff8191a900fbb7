import type { SessionState } from "./wire/sessions";

// Hooks hold no connection, so silence is the only sign of an agent that was killed or a laptop that was shut.
const OFFLINE_AFTER_MS = 30 * 60 * 1000;

export function stateOf(
  { working, lastSeenAt, endedAt }: { working: boolean; lastSeenAt: Date; endedAt: Date | null },
  waiting: number,
  now: Date,
): SessionState {
  if (waiting > 0) return "waiting";
  if (endedAt || now.getTime() - lastSeenAt.getTime() > OFFLINE_AFTER_MS) return "offline";
  return working ? "working" : "idle";
}

import { closingCause } from "@/core/request/closing";
import type { Machine } from "@/core/wire/principal";
import type { SessionEvent, SessionReport } from "@/core/wire/session-events";
import { setStrictReview, strictReviews } from "@/server/guardian/strict-review";
import { changeRequest } from "@/server/requests/change";
import { withdrawal } from "@/server/requests/withdraw";
import { SMALL_BYTES } from "@/server/security/transit";
import type { Service } from "@/server/service";
import { noteSighting, type Sighting, saveSightingsNow } from "./activity";
import { addToTimeline } from "./timeline";

function stateAfter(event: SessionEvent): Sighting["state"] {
  if (event.type === "ended") return "ended";
  if (event.type === "turn-ended") return event.subagentId ? "working" : "idle";
  return event.type === "started" || event.type === "interrupted" ? "idle" : "working";
}

async function requestsConcerned(service: Service, machine: Machine, sessionId: string, event: SessionEvent) {
  if (event.type === "started" || event.type === "prompt") return [];
  const where = event.type === "call-ended" ? "call_id = $3 AND ran_at IS NULL" : "status = $3";
  const { rows } = await service.database.pool.query<{ id: string }>(
    `SELECT id FROM requests WHERE machine_id = $1 AND session_id = $2 AND ${where}`,
    [machine.id, sessionId, event.type === "call-ended" ? event.callId : "pending"],
  );
  return rows.map(({ id }) => id);
}

/** Closes the card if it is still open. That the call ran is recorded whatever was decided. */
const apply = (service: Service, machine: Machine, id: string, event: SessionEvent) =>
  changeRequest(service, id, (record) => {
    const cause = closingCause(record, event);
    return cause && withdrawal(record, cause, machine);
  }).then(async (closed) => {
    if (event.type !== "call-ended" || !event.ran) return;
    await changeRequest(service, closed.id, (record) =>
      record.ranAt ? undefined : { next: { ...record, ranAt: new Date() }, type: "ran", actor: machine },
    );
  });

export async function reportEvents(
  service: Service,
  machine: Machine,
  sessionId: string,
  { session, events }: SessionReport,
): Promise<void> {
  const owner = { machine, teamId: machine.teamId };
  for (const event of events) {
    const ids = await requestsConcerned(service, machine, sessionId, event);
    await Promise.all(ids.map((id) => apply(service, machine, id, event)));
    await addToTimeline(service, owner, sessionId, event.type === "started" ? { type: "started" } : event);
    if (event.type === "ended") {
      const now = new Date();
      const where = { machineId: machine.id, sessionId, expiresAt: { gt: now } };
      await service.database.prisma.grant.updateMany({ where, data: { expiresAt: now } });
    }
    if (
      stateAfter(event) !== "working" &&
      event.type !== "started" &&
      (await strictReviews(service))(machine.id, sessionId)?.untilTurnEnds
    ) {
      await setStrictReview(service, machine, {
        machineId: machine.id,
        teamId: machine.teamId,
        id: sessionId,
      });
    }
    if (!session) continue;
    const settings = event.type === "started" && event.settings ? JSON.stringify(event.settings) : undefined;
    noteSighting(service, {
      ...owner,
      session: { ...session, id: sessionId },
      state: stateAfter(event),
      settings,
    });
    // The machine waits for these, so that it cannot pile them up.
    if (settings && settings.length > SMALL_BYTES) await saveSightingsNow(service);
  }
}

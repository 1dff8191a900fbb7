import { authorise, canSee } from "@/core/access";
import type { RequestRecord } from "@/core/request/record";
import { withdrawn } from "@/core/request/transitions";
import { type Actor, SERVER } from "@/core/wire/audit-entry";
import type { WithdrawalCause } from "@/core/wire/request";
import type { Caller } from "@/server/caller";
import type { Service } from "@/server/service";
import { type Change, changeRequest } from "./change";
import { noSuchRequest, pendingIds } from "./find";
import { runsOf } from "./sql/runs";

export const withdrawal = (
  record: RequestRecord,
  cause: WithdrawalCause,
  actor: Actor,
): Change | undefined =>
  record.status === "pending" ? { next: withdrawn(record, cause, new Date()), actor } : undefined;

/** If the request has already ended, the agent gets that outcome instead. */
export const withdraw = (service: Service, caller: Caller, id: string, cause: WithdrawalCause) =>
  changeRequest(service, id, async (record) => {
    const machine = authorise(await caller(), "report");
    if (!canSee(machine, record)) throw noSuchRequest();
    return withdrawal(record, cause, machine);
  });

export async function withdrawAllOf(service: Service, machineId: string): Promise<void> {
  const ids = await pendingIds(service, { machineId });
  const retire = (record: RequestRecord) => withdrawal(record, "machine-retired", SERVER);
  for (const run of await runsOf(service, ids))
    await Promise.all(run.map((id) => changeRequest(service, id, retire)));
}

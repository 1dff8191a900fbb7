import type { RequestRecord } from "@/core/request/record";
import type { Status } from "@/core/wire/request";
import { groupCommit } from "@/server/group-commit";
import { perService, type Service } from "@/server/service";

/** A request, and what the database's clock says of it. */
export interface Loaded {
  record: RequestRecord;
  overdue: boolean;
  leaseLapsed: boolean;
}

interface Row {
  id: string;
  revision: number;
  machine_id: string;
  machine_name: string;
  owner_id: string | null;
  team_id: string;
  at_gate: boolean;
  content: string;
  salt: string | null;
  status: Status;
  progress: string;
  created_at: Date;
  deadline: Date;
  ended_at: Date | null;
  delivered_at: Date | null;
  ran_at: Date | null;
  overdue: boolean;
  lease_lapsed: boolean | null;
}

const LOAD = `
  SELECT r.id, revision, machine_id, m.name AS machine_name, m.owner_id, r.team_id, at_gate, content, salt, status,
    progress, r.created_at, deadline, ended_at, delivered_at, ran_at,
    status = 'pending' AND deadline <= clock_timestamp() AS overdue, stage_deadline <= now() AS lease_lapsed
  FROM requests r JOIN machines m ON m.id = r.machine_id
  WHERE r.id = ANY($1)`;

const fromRow = (row: Row): Loaded => ({
  record: {
    id: row.id,
    revision: row.revision,
    machine: { id: row.machine_id, name: row.machine_name, ownerId: row.owner_id },
    teamId: row.team_id,
    moment: row.at_gate ? "gate" : "asking",
    submission: JSON.parse(row.content),
    salt: row.salt,
    status: row.status,
    progress: JSON.parse(row.progress),
    createdAt: row.created_at,
    deadline: row.deadline,
    endedAt: row.ended_at ?? undefined,
    deliveredAt: row.delivered_at ?? undefined,
    ranAt: row.ran_at ?? undefined,
  },
  overdue: row.overdue,
  leaseLapsed: row.lease_lapsed ?? false,
});

/** Reads that arrive together share a statement, as when a whole fleet reconnects. */
export const loadRequest = perService(({ database }) =>
  groupCommit<string, Loaded | undefined>(async (ids) => {
    const { rows } = await database.pool.query<Row>({ name: "load-requests", text: LOAD, values: [ids] });
    const byId = new Map(rows.map((row) => [row.id, fromRow(row)]));
    return ids.map((id) => byId.get(id));
  }),
);

/** In the order given, leaving out any that do not exist. */
export async function loadRecords(service: Service, ids: string[]): Promise<RequestRecord[]> {
  const loaded = await Promise.all(ids.map((id) => loadRequest(service)(id)));
  return loaded.flatMap((found) => found?.record ?? []);
}

import { isoTime } from "@/core/iso-time";
import type { RequestRecord } from "@/core/request/record";
import { oldestEpoch } from "@/server/audit/epoch";
import { jsonLines } from "@/server/database/columns";
import { groupCommit } from "@/server/group-commit";
import { perService } from "@/server/service";
import { STAGE_LEASE } from "./stage-leases";

export interface Arrival {
  record: RequestRecord;
  content: string;
  /** `request.submitted`, and what the stages made of it on arrival. */
  entries: [string, string];
  epoch: number;
}

// Rows go in by id, so that two servers cannot deadlock. The salt tells which of two arrivals with one id
// was stored. The aggregate makes the insert finish before the counter is taken.
const INSERT = `
  WITH batch AS (
    SELECT * FROM ROWS FROM (
      json_to_recordset($1) AS (
        id uuid, machine uuid, team uuid, session text, call text, gate boolean, salt text,
        status request_status, created timestamptz, deadline timestamptz, leased boolean),
      unnest(string_to_array($2, E'\\n')), unnest(string_to_array($3, E'\\n')),
      unnest(string_to_array($4, E'\\n')), unnest(string_to_array($5, E'\\n'))
    ) WITH ORDINALITY AS b(id, machine, team, session, call, gate, salt, status, created, deadline, leased,
      content, progress, submitted, judged, n)
  ), stored AS (
    INSERT INTO requests (id, revision, machine_id, team_id, session_id, call_id, at_gate, content, salt,
      status, progress, created_at, deadline, stage_deadline, ended_at)
    SELECT id, 0, machine, team, session, call, gate, content, salt, status, progress, created, deadline,
      CASE WHEN leased THEN now() + ${STAGE_LEASE} END, CASE WHEN status <> 'pending' THEN created END
    FROM batch ORDER BY id
    ON CONFLICT (id) DO NOTHING
    RETURNING salt
  )
  SELECT json_agg(DISTINCT n) AS stored, audit_append(array_agg(body), array_agg(quiet), $6)
  FROM (
    SELECT n, unnest(ARRAY[submitted, judged]) AS body, status <> 'pending' AS quiet
    FROM batch WHERE salt IN (SELECT salt FROM stored) ORDER BY n
  ) entries`;

const columnsOf = ({ record }: Arrival) => ({
  id: record.id,
  machine: record.machine.id,
  team: record.teamId,
  session: record.submission.session.id,
  call: record.submission.callId,
  gate: record.moment === "gate",
  salt: record.salt,
  status: record.status,
  created: isoTime(record.createdAt),
  deadline: isoTime(record.deadline),
  leased: record.progress.waitingFor === "automation",
});

/** Stores a new request with its entries. False if its id is taken. */
export const insertRequest = perService(({ database }) =>
  groupCommit<Arrival, boolean>(
    async (arrivals) => {
      const { rows } = await database.pool.query<{ stored: number[] | null }>({
        name: "insert-requests",
        text: INSERT,
        values: [
          JSON.stringify(arrivals.map(columnsOf)),
          jsonLines(arrivals.map(({ content }) => content)),
          jsonLines(arrivals.map(({ record }) => JSON.stringify(record.progress))),
          jsonLines(arrivals.map(({ entries }) => entries[0])),
          jsonLines(arrivals.map(({ entries }) => entries[1])),
          oldestEpoch(arrivals),
        ],
      });
      const stored = new Set(rows[0]?.stored);
      return arrivals.map((_, index) => stored.has(index + 1));
    },
    ({ content }) => content.length,
  ),
);

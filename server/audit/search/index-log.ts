import { searchText, tagsOf } from "@/core/audit/search-text";
import { agreementOf, reachedPerson, roundedWait } from "@/core/insights/classify";
import type { AuditEntry } from "@/core/wire/audit-entry";
import type { Database, Transaction } from "@/server/database/client";
import { promptKey } from "@/server/insights/prompt";
import { keepingTallies } from "@/server/insights/tally";
import { erasureOf } from "../export/format";
import { headPosition } from "../seal/stored-tree";
import {
  entriesBetween,
  parseRequest,
  type RequestText,
  requestsOf,
  type StoredEntry,
  withRequests,
} from "../stored-entries";
import { cursorOf, type IndexRow, moveCursor, saveRows } from "./rows";

const BATCH_SIZE = 1000;

/** A request's entries within one batch. */
interface Thread {
  id: string;
  at: string;
  positions: [number, ...number[]];
}

interface Standing {
  id: string;
  status: string;
  teamId: string;
  machineId: string;
  machineName: string;
  erased: boolean;
  waitMs: number | null;
}

/** An impossible date can only be tampering, which must not stop the index. */
const timeOf = (at: string) => new Date(Date.parse(at) || 0);

function threadsOf(entries: StoredEntry[]): Thread[] {
  const threads = new Map<string, Thread>();
  for (const { position, entry } of entries) {
    for (const id of entry ? requestsOf(entry) : []) {
      const thread = threads.get(id);
      if (thread) thread.positions.push(position);
      else if (entry) threads.set(id, { id, at: entry.at, positions: [position] });
    }
  }
  return [...threads.values()];
}

async function standingsOf({ pool }: Database, threads: Thread[]): Promise<Map<string, Standing>> {
  const { rows } = await pool.query<Standing>(
    `SELECT r.id, status, r.team_id AS "teamId", machine_id AS "machineId", m.name AS "machineName",
       salt IS NULL AS erased, round(date_part('epoch', ended_at - r.created_at) * 1000) AS "waitMs"
     FROM requests r JOIN machines m ON m.id = machine_id WHERE r.id = ANY($1::uuid[])`,
    [`{${threads.map(({ id }) => id)}}`],
  );
  return new Map(rows.map((row) => [row.id, row]));
}

function describeRequest({ submission, progress }: RequestText, standing: Standing) {
  const { tool, input, reason, session } = submission;
  const people = progress.trace.filter(({ stage }) => stage === "human").map(({ name }) => name);
  // What rules and modes say is the same over and over, and would double the index.
  const words = progress.trace
    .filter(({ stage }) => stage !== "rule" && stage !== "mode")
    .map(({ detail }) => detail);
  const reached = reachedPerson(progress);
  return {
    waitMs: standing.waitMs === null ? undefined : roundedWait(standing.waitMs),
    prompt: reached && !standing.erased ? promptKey(submission) : undefined,
    tags: tagsOf({
      kind: "request",
      team: standing.teamId,
      machine: [standing.machineId, standing.machineName],
      repository: session.repository,
      tool,
      outcome: standing.status,
      stage: progress.decidedBy?.stage ?? "none",
      reached: reached ? "person" : undefined,
      shadow: agreementOf(progress, standing.status),
      person: people,
    }),
    text: searchText(
      input,
      progress.updatedInput,
      reason,
      ...words,
      ...people,
      progress.decidedBy?.name,
      tool,
      standing.machineName,
    ),
  };
}

function entryRow(position: number, entry: AuditEntry): IndexRow {
  const { at, type, actor, data } = entry;
  const tags = tagsOf({ kind: "entry", [actor.kind]: [actor.id, actor.name] });
  const text = searchText(type, actor.name, erasureOf(entry) ? data.reason : data);
  return { at: timeOf(at), sequence: position, kind: "entry", tags, text };
}

/** Indexes the next batch of the log, and gives how many entries that was. Needs the indexing lock. */
export async function indexLog(database: Database, transaction: Transaction): Promise<number> {
  const after = await cursorOf(transaction, "log");
  const through = Math.min(await headPosition(transaction), after + BATCH_SIZE);
  if (through <= after) return 0;
  // However the index came to be empty, its tallies start again with it.
  if (after === 0) await transaction.insightTally.deleteMany();
  const entries = await entriesBetween(database, after, through);
  const threads = threadsOf(entries);
  const standings = await standingsOf(database, threads);

  for await (const run of withRequests(database, threads, ({ id }) => id)) {
    const rows = run.map(([{ id, at, positions }, stored]): IndexRow => {
      const [request, standing] = [parseRequest(stored), standings.get(id)];
      // A request whose row is gone is listed all the same, where it shows as altered.
      const terms =
        request && standing
          ? describeRequest(request, standing)
          : { tags: tagsOf({ kind: "request" }), text: "" };
      return {
        at: timeOf(at),
        sequence: positions[0],
        kind: "request",
        requestId: id,
        positions,
        ...terms,
      };
    });
    const ids = run.map(([{ id }]) => id);
    await keepingTallies(transaction, ids, () => saveRows(transaction, rows));
  }
  await saveRows(
    transaction,
    entries.flatMap(({ position, entry }) =>
      entry && !entry.type.startsWith("request.") ? entryRow(position, entry) : [],
    ),
  );
  await moveCursor(transaction, "log", through);
  return through - after;
}

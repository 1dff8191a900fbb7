import type { HitKind } from "@/core/wire/audit";
import type { Transaction } from "@/server/database/client";

/** A row of the search index. */
export interface IndexRow {
  at: Date | string;
  sequence: number;
  kind: HitKind;
  requestId?: string;
  positions?: number[];
  tags: string[];
  text: string;
}

export type Source = "log" | "timeline";

/** A request that is indexed already keeps its place, and gains the new positions. */
export async function saveRows(transaction: Transaction, rows: IndexRow[]): Promise<void> {
  if (rows.length === 0) return;
  await transaction.$executeRaw`
    INSERT INTO search_rows AS known (at, sequence, kind, request_id, positions, tags, text)
    SELECT at, sequence, kind, "requestId", positions, tags, text
    FROM json_to_recordset(${JSON.stringify(rows)}::json)
      AS fresh (at timestamptz, sequence bigint, kind text, "requestId" uuid, positions bigint[], tags text[], text text)
    ON CONFLICT (request_id) WHERE request_id IS NOT NULL DO UPDATE
      SET positions = known.positions || excluded.positions, tags = excluded.tags, text = excluded.text`;
}

export async function cursorOf(transaction: Transaction, source: Source): Promise<number> {
  return Number((await transaction.searchCursor.findUnique({ where: { source } }))?.sequence ?? 0);
}

export async function moveCursor(transaction: Transaction, source: Source, sequence: number): Promise<void> {
  await transaction.searchCursor.upsert({
    where: { source },
    create: { source, sequence },
    update: { sequence },
  });
}

/** It fills again by itself. */
export async function clearIndex(transaction: Transaction): Promise<void> {
  await transaction.$executeRaw`TRUNCATE search_rows, search_cursors`;
}

/** How many entries and events are not yet in the index. */
export async function backlogs(source: Transaction): Promise<Record<Source, number>> {
  const [backlog] = await source.$queryRaw<Record<Source, number>[]>`
    SELECT (position - coalesce((SELECT sequence FROM search_cursors WHERE source = 'log'), 0))::float AS log,
      greatest(0, (SELECT max(id) FROM session_events) - greatest((SELECT min(id) - 1 FROM session_events),
        (SELECT sequence FROM search_cursors WHERE source = 'timeline')))::float AS timeline
    FROM audit_head`;
  return backlog ?? { log: 0, timeline: 0 };
}

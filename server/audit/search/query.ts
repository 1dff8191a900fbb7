import { visibleTeams } from "@/core/access";
import { containing, tag, tagsOf } from "@/core/audit/search-text";
import type { AuditFilters, HitKind } from "@/core/wire/audit";
import type { Person } from "@/core/wire/principal";
import type { Database } from "@/server/database/client";
import { isUuid } from "../stored-entries";

const DAY_MS = 24 * 60 * 60 * 1000;
/** How many of the newest rows are tried before the indexes are. */
const RECENT_ROWS = 10_000;
const COLUMNS = `at, sequence, kind, request_id AS "requestId", positions`;
const NEWEST_FIRST = "ORDER BY at DESC, sequence DESC, kind DESC";

/** Where a match is to be found. */
export interface Match {
  at: Date;
  sequence: string;
  kind: HitKind;
  requestId: string | null;
  positions: string[] | null;
}

export const cursorAfter = ({ at, sequence, kind }: Match): string => `${at.getTime()}_${sequence}_${kind}`;

export interface Search extends AuditFilters {
  cursor?: string | undefined;
  limit: number;
}

const lastMomentOf = (dayOrTime: string) =>
  new Date(Date.parse(dayOrTime) + (dayOrTime.includes("T") ? 0 : DAY_MS - 1));

/** SQL for the stretch of time, and for the rest. What the person typed travels only in `values`. */
function conditionsOf(person: Person, { q, from, to, cursor, limit: _, ...filters }: Search) {
  const values: unknown[] = [];
  const bind = (value: unknown) => `$${values.push(value)}`;
  const all = (...conditions: unknown[]) => conditions.filter(Boolean).join(" AND ") || "true";
  const [time, sequence, kind] = cursor?.split("_") ?? [];
  const tags = tagsOf(filters);
  const teams = visibleTeams(person)?.map((id) => tag("team", id));
  const id = q?.toLowerCase();
  return {
    period: all(
      from && `at >= ${bind(new Date(from))}`,
      to && `at <= ${bind(lastMomentOf(to))}`,
      cursor && `(at, sequence, kind) < (${bind(new Date(Number(time)))}, ${bind(sequence)}, ${bind(kind)})`,
    ),
    wanted: all(
      tags.length > 0 && `tags @> ${bind(tags)}`,
      // Only requests and events are tagged with a team, so this also keeps reviewers from other entries.
      teams && `tags && ${bind(teams)}`,
      q && `(text LIKE ${bind(containing(q))} ${isUuid(id) ? `OR request_id = ${bind(id)}` : ""})`,
    ),
    values,
  };
}

/**
 * The newest matches. What is common is among the newest rows, and what is rare is quick to find by index.
 * Left to choose, the planner guesses which applies, and a wrong guess reads the whole table in order.
 */
export async function findMatches({ pool }: Database, person: Person, search: Search): Promise<Match[]> {
  const { period, wanted, values } = conditionsOf(person, search);
  const page = `${NEWEST_FIRST} LIMIT ${search.limit}`;
  const recent = await pool.query<Match>(
    `SELECT ${COLUMNS} FROM (SELECT * FROM search_rows WHERE ${period} ${NEWEST_FIRST} LIMIT ${RECENT_ROWS}) AS recent
     WHERE ${wanted} ${page}`,
    values,
  );
  if (recent.rows.length === search.limit || wanted === "true") return recent.rows;
  const anywhere = await pool.query<Match>(
    `SELECT * FROM (SELECT ${COLUMNS} FROM search_rows WHERE ${period} AND ${wanted} OFFSET 0) AS matches ${page}`,
    values,
  );
  return anywhere.rows;
}

/** The same in one walk back through time, for a caller that goes on to read every page. */
export async function walkMatches({ pool }: Database, person: Person, search: Search): Promise<Match[]> {
  const { period, wanted, values } = conditionsOf(person, search);
  const text = `SELECT ${COLUMNS} FROM search_rows WHERE ${period} AND ${wanted} ${NEWEST_FIRST} LIMIT ${search.limit}`;
  return (await pool.query<Match>(text, values)).rows;
}

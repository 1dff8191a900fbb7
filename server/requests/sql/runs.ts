import type { Service } from "@/server/service";

const MAX_RUN_REQUESTS = 1000;
const MAX_RUN_BYTES = 8 * 1024 * 1024;

// Postgres knows a text's length without reading it.
const SIZES = `
  SELECT coalesce(octet_length(content), 0) AS bytes
  FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted(id, n) LEFT JOIN requests USING (id) ORDER BY n`;

/** The ids in order, cut into runs whose requests can be loaded together, however large each is. */
export async function runsOf(
  { database }: Service,
  ids: string[],
  maxCount = MAX_RUN_REQUESTS,
): Promise<string[][]> {
  if (ids.length === 0) return [];
  const { rows } = await database.pool.query<{ bytes: number }>(SIZES, [ids]);
  const runs: string[][] = [];
  let used = 0;
  for (const [index, id] of ids.entries()) {
    const bytes = rows[index]?.bytes ?? 0;
    const run = runs.at(-1);
    used += bytes;
    if (run && run.length < maxCount && used <= MAX_RUN_BYTES) run.push(id);
    else {
      runs.push([id]);
      used = bytes;
    }
  }
  return runs;
}

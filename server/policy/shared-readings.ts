// A large policy takes seconds to read, and calls wait for the one in force. So the server that saves it shares its reading.
import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Database } from "@/server/database/client";
import { THREAD_FILE } from "@/server/offload/lane";

const SHARE = `
  WITH outdated AS (DELETE FROM policy_readings WHERE created_at < now() - interval '1 hour' AND digest <> $1)
  INSERT INTO policy_readings (digest, reading) VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET created_at = now()`;

// Another build may read the same text differently.
let reader: Promise<string> | undefined;

async function digestOf(text: string): Promise<string> {
  reader ??= readFile(THREAD_FILE).then((code) => hash("sha256", code));
  return hash("sha256", (await reader) + text);
}

export async function shareReading({ pool }: Database, text: string, reading: string): Promise<void> {
  await pool.query(SHARE, [await digestOf(text), reading]);
}

export async function sharedReading({ pool }: Database, text: string): Promise<string | undefined> {
  const { rows } = await pool.query("SELECT reading FROM policy_readings WHERE digest = $1", [
    await digestOf(text),
  ]);
  return rows[0]?.reading;
}

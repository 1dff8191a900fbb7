// A large policy takes seconds to read, and calls wait for the one in force. So the server that saves it shares its reading.
import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Policy } from "@/core/policy/schema";
import { readRules, rememberRules, type WrittenRules } from "@/core/rules/read-rules";
import type { Database } from "@/server/database/client";
import { THREAD_FILE } from "@/server/offload/lane";
import { restBefore } from "@/server/pace";

interface Reading {
  policy: Policy;
  written: WrittenRules;
}

const SHARE = `
  WITH outdated AS (DELETE FROM policy_readings WHERE created_at < now() - interval '1 hour' AND digest <> $1)
  INSERT INTO policy_readings (digest, reading) VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET created_at = now()`;

// Another build may read the same text differently.
let reader: Promise<string> | undefined;

async function digestOf(text: string): Promise<string> {
  reader ??= readFile(THREAD_FILE).then((code) => hash("sha256", code));
  return hash("sha256", (await reader) + text);
}

export async function shareReading({ pool }: Database, text: string, policy: Policy): Promise<void> {
  const digest = await digestOf(text);
  await pool.query(SHARE, [digest, JSON.stringify({ policy, written: readRules(policy) } satisfies Reading)]);
}

export async function sharedReading({ pool }: Database, text: string): Promise<Policy | undefined> {
  const values = [await digestOf(text)];
  const { rows } = await pool.query<{ reading: string }>(
    "SELECT reading FROM policy_readings WHERE digest = $1",
    values,
  );
  if (!rows[0]) return undefined;
  const { reading } = rows[0];
  const { policy, written }: Reading = JSON.parse(reading);
  rememberRules(policy, written);
  await restBefore(reading.length);
  return policy;
}

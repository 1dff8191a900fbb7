import { createReadStream, existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import type { PastCall } from "@/core/learning/past-call";
import { linesIn } from "@/core/lines";
import { attempt } from "../machine/files";

export type RecordedCall = Pick<PastCall, "call" | "outcome">;

export interface TranscriptFormat {
  agent: string;
  folders(): string[];
  read(file: string): AsyncIterable<RecordedCall>;
}

export async function transcriptsIn(folder: string): Promise<string[]> {
  const names = existsSync(folder) ? await readdir(folder, { recursive: true }) : [];
  return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name));
}

/** The lines that fit a schema. Others are of no interest, or were cut short when the agent was killed. */
export async function* linesOf<Line>(file: string, schema: z.ZodType<Line>): AsyncGenerator<Line> {
  for await (const text of linesIn(createReadStream(file))) {
    const { data } = schema.safeParse(attempt(() => JSON.parse(text)));
    if (data) yield data;
  }
}

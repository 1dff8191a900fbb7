import { hash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { unreachable } from "@/agent/client/failure";
import type { Draft, PolicyDocument, ScopeQuery } from "@/core/wire/policy";

export interface SyncOptions extends ScopeQuery {
  force?: boolean;
}

const TIMEOUT_MS = 60_000;

function documentUrl({ layer, team, repository }: ScopeQuery): URL {
  const server = process.env.COUNTERSIGN_URL?.trim() ?? "";
  if (!/^https?:\/\//.test(server) || !URL.canParse(server)) {
    throw new Error("Set COUNTERSIGN_URL to the server's address, such as https://countersign.example.com.");
  }
  const url = new URL("/api/v1/policy/document", server);
  for (const [name, value] of Object.entries({ layer, team, repository })) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  return url;
}

/** Reads a layer, or with a draft saves it. */
export async function exchange(scope: ScopeQuery, draft?: Draft): Promise<PolicyDocument> {
  const url = documentUrl(scope);
  const token = process.env.COUNTERSIGN_TOKEN?.trim() ?? "";
  if (!/^[!-~]+$/.test(token)) throw new Error("Set COUNTERSIGN_TOKEN to a token from your account page.");
  const response = await fetch(url, {
    method: draft ? "PUT" : "GET",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(draft),
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error) => {
    throw unreachable(url.origin, error.cause?.message || error);
  });
  const answer = await response.json().catch(() => undefined);
  if (response.ok && typeof answer?.text === "string") return answer;
  throw new Error(
    answer?.detail ?? `${url.origin} answered ${response.status}, and not as Countersign would.`,
  );
}

/** Undefined if there is no such file. A byte order mark is kept, like every other byte. */
export async function readText(file: string): Promise<string | undefined> {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await readFile(file));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new Error(`${file}: ${(error as Error).message}`);
  }
}

export const digestOf = (text: string): string => hash("sha256", text);

/** The version that a file was last in step with. The digest tells it from that number of another layer. */
export async function lastSeen(file: string): Promise<{ version: number; digest?: string }> {
  const [version, digest] = ((await readText(`${file}.version`)) ?? "").trim().split(" ");
  return { version: Number(version), digest };
}

export const markSeen = (file: string, { version, text }: PolicyDocument): Promise<void> =>
  writeFile(`${file}.version`, `${version} ${digestOf(text)}\n`);

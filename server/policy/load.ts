import { LRUCache } from "lru-cache";
import type { PolicyResult } from "@/core/policy/parse";
import { rememberRules } from "@/core/rules/read-rules";
import type { Database } from "@/server/database/client";
import { offload } from "@/server/offload/offload";
import { sharedReading } from "./readings";

/** A text is checked, saved and put in force in turn, and requests wait for the last of these. */
const lately = new LRUCache<string, PolicyResult>({
  max: 4,
  ignoreFetchAbort: true,
  async fetchMethod(text) {
    const result = await offload("readPolicy", text);
    if (!result.ok) return result;
    rememberRules(result.policy, result.written);
    return { ok: true, policy: result.policy };
  },
});

/** `parsePolicy`, without holding up other calls. The result is shared, and must not be changed. */
export const loadPolicy = (text: string): Promise<PolicyResult> => lately.forceFetch(text);

/** The same for a text that has been saved, perhaps by another server. */
export async function loadSavedPolicy(database: Database, text: string): Promise<PolicyResult> {
  const policy = !lately.has(text) && (await sharedReading(database, text));
  return policy ? { ok: true, policy } : loadPolicy(text);
}

import { headers } from "next/headers";
import type { ProblemDocument } from "@/core/problem";
import { pageHost } from "@/server/accessor";

/** As `apiFromPage`, for a page that explains a refusal itself. */
export async function attemptFromPage<Result>(path: string): Promise<{ result?: Result; refusal?: string }> {
  const cookie = (await headers()).get("cookie") ?? "";
  const response = await pageHost().get(path, cookie);
  if (response.ok) return { result: await response.json() };
  const problem: ProblemDocument = await response.json();
  return { refusal: problem.detail };
}

import type { AuditQuery, Hit, Hits } from "@/core/wire/audit";
import type { Person } from "@/core/wire/principal";
import { offload } from "@/server/offload/offload";
import { showableLine } from "@/server/secrets/mask";
import type { Service } from "@/server/service";
import { Inspector } from "../verify/inspector";
import { type Finding, readFindings } from "./findings";
import { indexerOf } from "./indexer";
import { cursorAfter, findMatches } from "./query";
import { subjectOf } from "./subject";

const GIST_LENGTH = 300;

function verificationOf(finding: Finding, inspector: Inspector) {
  if (finding.match.kind === "event") return undefined;
  if (finding.match.kind === "entry") return inspector.checkEntries(finding);
  return inspector.checkRequest(finding.request, finding, { mayBeStale: true });
}

async function hitOf(finding: Finding, inspector: Inspector): Promise<Hit> {
  const { call, text = "", message: _, ...subject } = subjectOf(finding);
  const gist = call ? await offload("showableGist", call, GIST_LENGTH) : showableLine(text, GIST_LENGTH);
  return { ...subject, gist, verification: await verificationOf(finding, inspector) };
}

/** Newest first. A reviewer finds only their teams' requests and timelines. */
export async function search(
  service: Service,
  person: Person,
  { budget, ...query }: AuditQuery,
): Promise<Hits> {
  const behind = await indexerOf(service).catchUp();
  const oneMore = { ...query, limit: query.limit + 1 };
  const { matches, stoppedAt } = await findMatches(service.database, person, oneMore, budget);
  const page = matches.slice(0, query.limit);
  const inspector = await Inspector.now(service);
  const items: Hit[] = [];
  for await (const findings of readFindings(service.database, page)) {
    for (const finding of findings) items.push(await hitOf(finding, inspector));
  }
  const last = matches.length > query.limit ? page.at(-1) : stoppedAt;
  return {
    items,
    next: last ? cursorAfter(last) : null,
    searchedBackTo: stoppedAt?.at.toISOString(),
    behind,
  };
}

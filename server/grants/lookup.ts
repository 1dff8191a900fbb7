import { needsAnswer } from "@/core/answer/answerable";
import type { RequestRecord } from "@/core/request/record";
import { evaluate } from "@/core/rules/evaluate";
import type { Step } from "@/core/wire/request";
import { groupCommit } from "@/server/group-commit";
import type { Judgement } from "@/server/requests/judge";
import { perService, type Service } from "@/server/service";
import { millisecondsSince } from "@/server/stopwatch";
import { callKey, sessionKeys } from "./grant";

interface LiveGrant {
  n: number;
  id: string;
  kind: string;
  keys: string[];
  granted_by: string;
  request_id: string | null;
}

const LIVE_GRANTS = `
  SELECT n::int, g.* FROM unnest($1::uuid[], $2::text[], $3::text[]) WITH ORDINALITY AS asked(machine, session, tag, n),
  LATERAL (
    SELECT id, kind, keys, granted_by, request_id FROM grants
    WHERE machine_id = machine AND session_id = session AND rules_tag = tag AND revoked_at IS NULL AND expires_at > now()
    ORDER BY id DESC
  ) g`;

const liveGrants = perService(({ database }) =>
  groupCommit<[RequestRecord, Judgement], LiveGrant[]>(async (asked) => {
    const { rows } = await database.pool.query<LiveGrant>({
      name: "live-grants",
      text: LIVE_GRANTS,
      values: [
        asked.map(([record]) => record.machine.id),
        asked.map(([record]) => record.submission.session.id),
        asked.map(([, judgement]) => judgement.rulesTag),
      ],
    });
    return asked.map((_, index) => rows.filter(({ n }) => n === index + 1));
  }),
);

function acceptEditsWouldAllow({ submission, moment }: RequestRecord, { rules, action }: Judgement): boolean {
  const settings = { ...rules.settings, mode: "acceptEdits" as const };
  return evaluate({ ...rules, settings }, submission, action, moment).asking === "allow";
}

/** An edit of several files may be covered by several grants. */
function covering(grants: LiveGrant[], record: RequestRecord, judgement: Judgement): LiveGrant[] {
  const edits = grants.find(({ kind }) => kind === "edits");
  if (edits && acceptEditsWouldAllow(record, judgement)) return [edits];
  const remembered = grants.filter(({ kind }) => kind === "session");
  const wanted = remembered.length > 0 ? sessionKeys(record, judgement) : [];
  const found = wanted.flatMap((key) => remembered.find(({ keys }) => keys.includes(key)) ?? []);
  return found.length === wanted.length ? found : [];
}

/** The stage of remembered grants. */
export async function findGrant(
  service: Service,
  record: RequestRecord,
  judgement: Judgement,
): Promise<Step | undefined> {
  const started = performance.now();
  const grants = covering(await liveGrants(service)([record, judgement]), record, judgement);
  if (grants.length === 0) return undefined;
  const name = [...new Set(grants.map((grant) => grant.granted_by))].join(", ");
  const detail = `Allowed for this session by ${name}.`;
  return { stage: "grant", name, verdict: "allow", detail, ms: millisecondsSince(started) };
}

// Once its call has run, an approval that no prompt needed is spent too.
const CLAIM = `
  UPDATE grants SET used_by = $2 WHERE id = $1 AND request_id <> $2 AND (used_by IS NULL OR used_by = $2)
    AND NOT EXISTS (SELECT FROM requests WHERE id = grants.request_id AND ran_at IS NOT NULL)`;

/** A person who has just allowed this call at the gate is not asked about its prompt. Each approval serves once. */
export async function claimGateApproval(
  service: Service,
  record: RequestRecord,
  judgement: Judgement,
): Promise<Step | undefined> {
  if (record.moment === "gate" || needsAnswer(judgement.action.kind)) return undefined;
  const started = performance.now();
  const approvals = (await liveGrants(service)([record, judgement])).filter(({ kind }) => kind === "gate");
  const key = approvals.length > 0 ? callKey(record, judgement) : undefined;
  for (const approval of approvals.filter(({ keys }) => keys[0] === key)) {
    const { rowCount } = await service.database.pool.query(CLAIM, [approval.id, record.id]);
    if (rowCount === 0) continue;
    const detail = `Allowed at the gate, as request ${approval.request_id}.`;
    return {
      stage: "human",
      name: approval.granted_by,
      verdict: "allow",
      detail,
      ms: millisecondsSince(started),
    };
  }
  return undefined;
}

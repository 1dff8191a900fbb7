import { describePolicyError, type PolicyResult, parsePolicy } from "@/core/policy/parse";
import type { Policy } from "@/core/policy/schema";
import { Problem } from "@/core/problem";
import type { Layer } from "@/core/rules/compile";
import type { Actor } from "@/core/wire/audit-entry";
import { record } from "@/server/audit/record";
import type { PolicyVersion } from "@/server/database/generated/client";
import type { Service } from "@/server/service";

/** Which document. The parts that do not apply to a layer are empty. */
export interface Scope {
  layer: Layer["kind"];
  teamId: string;
  repository: string;
}

export const ORGANISATION: Scope = { layer: "organisation", teamId: "", repository: "" };

export function policyOrRefuse(result: PolicyResult): Policy {
  if (result.ok) return result.policy;
  throw new Problem("invalid", result.errors.map(describePolicyError).join("; "), { errors: result.errors });
}

export const latestVersion = (service: Service, scope: Scope): Promise<PolicyVersion | null> =>
  service.database.prisma.policyVersion.findFirst({ where: scope, orderBy: { version: "desc" } });

export interface Draft {
  text: string;
  /** The version that the author started from, 0 if there was none. */
  basedOn: number;
  note?: string;
}

const overtaken = () =>
  new Problem("conflict", "Somebody else saved this policy meanwhile. Read their version, then save again.");

/** Adds a version, which is in force on every server by the time that this returns. */
export async function savePolicy(
  service: Service,
  scope: Scope,
  draft: Draft,
  author: Actor,
): Promise<Layer> {
  const { text, note, basedOn } = draft;
  const policy = policyOrRefuse(parsePolicy(text));
  if (((await latestVersion(service, scope))?.version ?? 0) !== basedOn) throw overtaken();
  const version = basedOn + 1;
  await service.database.prisma.$transaction(async (transaction) => {
    const { count } = await transaction.policyVersion.createMany({
      data: { ...scope, version, text, note, author: author.name },
      skipDuplicates: true,
    });
    if (count === 0) throw overtaken();
    const data = { layer: scope.layer, repository: scope.repository || undefined, version, note, policy };
    const entry = { type: "policy.saved", actor: author, teamId: scope.teamId || undefined, data };
    await record(transaction, entry, { raisesEpoch: true });
  });
  await service.log.catchUp();
  return { kind: scope.layer, version, policy };
}

import { describeTerms } from "@/core/card/review-terms";
import type { Policy } from "@/core/policy/schema";
import { qualifies } from "@/core/request/votes";
import { readRules } from "@/core/rules/read-rules";
import type { ReviewRequirement } from "@/core/rules/ruling";
import type { Remark, Scope } from "@/core/wire/policy";
import { ACTIVE } from "@/server/accounts/principals";
import { offload } from "@/server/offload/offload";
import type { Service } from "@/server/service";
import { activeTeams } from "./scope";

const MAX_REMARKS = 50;

/** Where requests under a layer come from: its machines, or before there are any, its teams. */
async function sourcesOf(service: Service, scope: Scope) {
  const machines = await service.database.prisma.machine.findMany({
    where: { ...ACTIVE, teamId: scope.teamId || undefined },
    distinct: ["teamId", "ownerId"],
  });
  if (machines.length > 0) return machines.map((machine) => ({ teamId: machine.teamId, machine }));
  const teamIds = scope.teamId ? [scope.teamId] : (await activeTeams(service)).map(({ id }) => id);
  return teamIds.map((teamId) => ({ teamId, machine: { id: "", name: "", ownerId: null } }));
}

function describeShortfall(review: ReviewRequirement, able: number, machine: string) {
  const needs = `it needs ${describeTerms(review)}`;
  const source = machine ? ` for a request from ${machine}` : "";
  const remedy = `First ${review.from ? `put more people in ${review.from}` : "invite more people"}, on the People page. An invitation counts once it is accepted`;
  return `nobody could satisfy this: ${needs}, and ${able === 0 ? "nobody" : `only ${able}`} could give one${source}. ${remedy}`;
}

/**
 * Review rules that would leave some machine's requests waiting for good. A new or changed one is an error.
 * One that has lost its people since it was saved is a warning, so that it does not block every other edit.
 */
export async function checkReviews(
  service: Service,
  scope: Scope,
  { text, policy }: { text: string; policy: Policy },
  saved: Policy | undefined,
): Promise<{ errors: Remark[]; warnings: Remark[] }> {
  const found = { errors: [] as Remark[], warnings: [] as Remark[] };
  if (!policy.reviews?.length) return found;
  await service.log.catchUp();
  const [people, sources] = await Promise.all([service.accounts.people(), sourcesOf(service, scope)]);
  // Both were read by one schema, which fixes the order of their keys.
  const earlier = new Set(saved?.reviews?.map((entry) => JSON.stringify(entry)));
  const firstRules = readRules(policy).rules.filter(({ path }) => path[0] === "reviews" && path[3] === 0);

  for (const { review, path } of firstRules) {
    if (!review) continue;
    const remarks = earlier.has(JSON.stringify(policy.reviews[Number(path[1])]))
      ? found.warnings
      : found.errors;
    if (remarks.length === MAX_REMARKS) continue;
    const ableFor = (source: (typeof sources)[number]) =>
      people.filter((person) => qualifies(person, review, source)).length;
    const stuck = sources.find((source) => ableFor(source) < review.approvals);
    if (!stuck) continue;
    const message = describeShortfall(review, ableFor(stuck), stuck.machine.name);
    remarks.push({ path: path.slice(0, 2).join("."), message });
  }
  const remarks = [...found.errors, ...found.warnings];
  const paths = remarks.map(({ path }) => path.split("."));
  const lines = remarks.length > 0 ? await offload("linesAt", text, paths) : [];
  for (const [index, remark] of remarks.entries()) Object.assign(remark, lines[index]);
  return found;
}

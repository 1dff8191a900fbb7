import { isDeepStrictEqual } from "node:util";
import { plural } from "@/core/card/plural";
import { readDocument } from "@/core/policy/document";
import type { Policy } from "@/core/policy/schema";
import { qualifies } from "@/core/request/votes";
import { readRules } from "@/core/rules/read-rules";
import type { ReviewRequirement } from "@/core/rules/ruling";
import type { Remark, Scope } from "@/core/wire/policy";
import { ACTIVE } from "@/server/accounts/principals";
import type { Service } from "@/server/service";
import { activeTeams } from "./scope";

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

function describeShortfall(
  { approvals, from, excludeOwner }: ReviewRequirement,
  able: number,
  machine: string,
) {
  const who = [from && ` from the group ${from}`, excludeOwner && " besides the machine's owner"];
  const needs = `it needs ${plural(approvals, "approval")}${who.filter(Boolean).join("")}`;
  const source = machine ? ` for a request from ${machine}` : "";
  const remedy = from ? `Put more people in ${from} first` : "Invite more people first";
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
  let document: ReturnType<typeof readDocument> | undefined;

  for (const [index, entry] of policy.reviews.entries()) {
    const review = readRules({ reviews: [entry] }).rules[0]?.review;
    if (!review) continue;
    const ableFor = (source: (typeof sources)[number]) =>
      people.filter((person) => qualifies(person, review, source)).length;
    const stuck = sources.find((source) => ableFor(source) < review.approvals);
    if (!stuck) continue;
    document ??= readDocument(text);
    const isOld = saved?.reviews?.some((earlier) => isDeepStrictEqual(earlier, entry));
    found[isOld ? "warnings" : "errors"].push({
      line: document.lineOf(["reviews", index]),
      path: `reviews.${index}`,
      message: describeShortfall(review, ableFor(stuck), stuck.machine.name),
    });
  }
  return found;
}

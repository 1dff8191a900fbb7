import { ORGANISATION } from "@/core/policy/scope";
import type { Layers, Scope } from "@/core/wire/policy";

/** A page or an API path, for one layer. */
export function scoped(
  path: string,
  { teamId, repository }: Omit<Scope, "layer">,
  more: Record<string, unknown> = {},
) {
  const given = Object.entries({ team: teamId, repository, ...more }).filter(([, value]) => value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${path}?${query}` : path;
}

export const keyOf = (scope: Scope): string => scoped("", scope);

export function nameOf({ layer, teamId, repository }: Scope, { teams, hasTeams }: Layers): string {
  if (layer === "organisation") return "Organisation";
  if (!hasTeams) return repository || "Every repository";
  const team = teams.find(({ id }) => id === teamId)?.name;
  return repository ? `${team}: ${repository}` : `Team ${team}`;
}

/** The organisation, then each team and its repositories. A lone team is listed only once it has rules. */
export function listScopes({ teams, hasTeams, saved }: Layers, more: Scope[]): Scope[] {
  const ofTeams = hasTeams
    ? teams.map(({ id }): Scope => ({ layer: "team", teamId: id, repository: "" }))
    : [];
  const all: Scope[] = [ORGANISATION, ...ofTeams, ...saved, ...more];
  const unique = new Map(all.map((scope) => [keyOf(scope), scope]));
  return [...unique].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, scope]) => scope);
}

import type { Scope } from "../wire/policy";

export const ORGANISATION: Scope = { layer: "organisation", teamId: "", repository: "" };

/** Whether a layer applies to calls that are made in a team and a repository. */
export const binds = (scope: Scope, place: Omit<Scope, "layer">): boolean =>
  [place.teamId, ""].includes(scope.teamId) && [place.repository, ""].includes(scope.repository);

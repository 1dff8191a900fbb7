import { Problem } from "./problem";
import type { Machine, Person, Principal, Role } from "./wire/principal";

/** Who may do what. HTTP, sockets and pages all ask this one table. */
const holders = {
  /** Report its own activity, and read its own requests and rules. */
  report: ["agent"],
  identify: ["agent", "reviewer", "auditor", "admin"],
  read: ["reviewer", "auditor", "admin"],
  decide: ["reviewer", "admin"],
  audit: ["auditor", "admin"],
  administer: ["admin"],
} as const satisfies Record<string, readonly (Role | "agent")[]>;

export type Permission = keyof typeof holders;

export type Holder<P extends Permission> = P extends "report"
  ? Machine
  : P extends "identify"
    ? Principal
    : Person;

const roleOf = (principal: Principal) => (principal.kind === "machine" ? "agent" : principal.role);

export const holdersOf = (permission: Permission): readonly string[] => holders[permission];

export const can = (principal: Principal, permission: Permission): boolean =>
  holdersOf(permission).includes(roleOf(principal));

export function authorise<P extends Permission>(principal: Principal, permission: P): Holder<P> {
  if (can(principal, permission)) return principal as Holder<P>;
  const needed = holders[permission].join(" or ");
  throw new Problem("forbidden", `This needs the role ${needed}; yours is ${roleOf(principal)}.`);
}

/** The teams whose requests a person sees, or undefined for all of them. */
export const visibleTeams = (person: Person): string[] | undefined =>
  person.role === "reviewer" ? person.teamIds : undefined;

/** A request, a session or a grant. */
export interface Owned {
  teamId: string;
  machine: { id: string };
}

/** A machine sees what is its own, and a person what is their teams'. */
export function canSee(principal: Principal, owned: Owned): boolean {
  if (principal.kind === "machine") return principal.id === owned.machine.id;
  return visibleTeams(principal)?.includes(owned.teamId) ?? true;
}

/** Groups are typed by hand, on people and in policies, so case makes no difference. */
export const isInGroup = ({ groups }: { groups: string[] }, wanted: string): boolean =>
  groups.some((group) => group.toLowerCase() === wanted.toLowerCase());

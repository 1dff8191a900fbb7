import type { Machine, Person } from "@/core/wire/principal";
import type { Transaction } from "@/server/database/client";
import type { Prisma } from "@/server/database/generated/client";
import { lookUp } from "./lookup";

export const WITH_TEAMS = { memberships: { select: { teamId: true }, orderBy: { teamId: "asc" } } } as const;
export const NAMED = { select: { id: true, name: true } } as const;
export const ACTIVE = { retiredAt: null } as const;

export type PersonRow = Prisma.PersonGetPayload<{ include: typeof WITH_TEAMS }>;

export const personOf = ({ id, name, role, memberships }: PersonRow): Person => ({
  kind: "person",
  id,
  name,
  role,
  teamIds: memberships.map(({ teamId }) => teamId),
});

export const machineOf = ({ id, name, teamId, ownerId }: Omit<Machine, "kind">): Machine => ({
  kind: "machine",
  id,
  name,
  teamId,
  ownerId,
});

export const findPerson = (transaction: Transaction, personId: string): Promise<PersonRow> =>
  lookUp("person", personId, (id) =>
    transaction.person.findUnique({ where: { id, ...ACTIVE }, include: WITH_TEAMS }),
  );

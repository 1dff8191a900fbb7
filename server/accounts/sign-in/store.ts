import type { BetterAuthOptions } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { Problem } from "@/core/problem";
import { record } from "@/server/audit/record";
import type { Transaction } from "@/server/database/client";
import type { BrowserSession, Passkey } from "@/server/database/generated/client";
import type { Service } from "@/server/service";
import { inTurn } from "../change";
import { ACTIVE, personOf, WITH_TEAMS } from "../principals";
import { digestOf } from "../secrets";

type NewSession = Pick<BrowserSession, "userId" | "token" | "expiresAt"> & { method: string };

async function activePerson(transaction: Transaction, id: string) {
  const person = await transaction.person.findUnique({ where: { id, ...ACTIVE }, include: WITH_TEAMS });
  if (!person) throw new Problem("unauthenticated", "This account has been removed.");
  return personOf(person);
}

async function startSession(transaction: Transaction, { userId, token, expiresAt, method }: NewSession) {
  const actor = await activePerson(transaction, userId);
  const session = await transaction.browserSession.create({
    data: { userId, expiresAt, token: digestOf(token) },
  });
  await record(transaction, { type: "person.signed-in", actor, data: { method, browserId: session.id } });
  return { ...session, token };
}

async function addPasskey(transaction: Transaction, data: Passkey) {
  const actor = await activePerson(transaction, data.userId);
  const passkey = await transaction.passkey.create({ data });
  await record(transaction, {
    type: "passkey.added",
    actor,
    data: { passkeyId: passkey.id, name: passkey.name },
  });
  return passkey;
}

/**
 * better-auth's Prisma adapter, with two changes: a session or passkey commits together with its audit entry,
 * and a session's token is stored as a digest, so that a copy of the database signs nobody in.
 */
export const auditedStore =
  ({ database: { prisma } }: Service) =>
  (options: BetterAuthOptions) => {
    const adapter = prismaAdapter(prisma, { provider: "postgresql" })(options);
    const create = ((call) => {
      const data: unknown = call.data;
      if (call.model === "session")
        return inTurn(prisma, (transaction) => startSession(transaction, data as NewSession));
      if (call.model === "passkey")
        return inTurn(prisma, (transaction) => addPasskey(transaction, data as Passkey));
      return adapter.create(call);
    }) as typeof adapter.create;
    const findOne: typeof adapter.findOne = (call) => {
      const where = call.where.map((clause) =>
        call.model === "session" && clause.field === "token"
          ? { ...clause, value: digestOf(String(clause.value)) }
          : clause,
      );
      return adapter.findOne({ ...call, where });
    };
    return { ...adapter, create, findOne };
  };

import type { Actor } from "@/core/wire/audit-entry";
import { record } from "@/server/audit/record";
import type { Transaction } from "@/server/database/client";
import type { Prisma } from "@/server/database/generated/client";

export async function revokeInvitations(
  transaction: Transaction,
  actor: Actor,
  where: Prisma.InvitationWhereInput,
): Promise<void> {
  for (const { id, kind, email } of await transaction.invitation.findMany({ where })) {
    await transaction.invitation.deleteMany({ where: { id } });
    await record(transaction, { type: "invitation.revoked", actor, data: { invitationId: id, kind, email } });
  }
}

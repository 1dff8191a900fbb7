import { SERVER } from "@/core/wire/audit-entry";
import { record } from "@/server/audit/record";
import type { Transaction } from "@/server/database/client";
import { ACTIVE } from "./principals";

/** The oldest team, which newcomers join unless told otherwise. A fresh server makes it on demand. */
export async function defaultTeamId(transaction: Transaction): Promise<string> {
  const oldest = await transaction.team.findFirst({ where: ACTIVE, orderBy: { id: "asc" } });
  if (oldest) return oldest.id;
  const { id, name } = await transaction.team.create({ data: { name: "Everyone" } });
  await record(transaction, { type: "team.created", actor: SERVER, teamId: id, data: { name } });
  return id;
}

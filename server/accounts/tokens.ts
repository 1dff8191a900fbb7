import { Problem } from "@/core/problem";
import { HOST } from "@/core/wire/audit-entry";
import type { Role } from "@/core/wire/principal";
import { record } from "@/server/audit/record";
import type { Database } from "@/server/database/client";
import { inTurn, recordAccessChange } from "./change";
import { ACTIVE } from "./principals";
import { digestOf, newSecret } from "./secrets";
import { defaultTeamId } from "./teams";

export function issueToken(
  prisma: Database["prisma"],
  { role, name }: { role: Role | "agent"; name: string },
): Promise<string> {
  return inTurn(prisma, async (transaction) => {
    const teamId = await defaultTeamId(transaction);
    const where = { name, ...ACTIVE };
    let holder: { machineId: string } | { personId: string };
    if (role === "agent") {
      let machine = await transaction.machine.findFirst({ where });
      if (!machine) {
        machine = await transaction.machine.create({ data: { name, teamId } });
        await record(transaction, {
          type: "machine.added",
          actor: HOST,
          teamId,
          data: { machineId: machine.id, name },
        });
      }
      holder = { machineId: machine.id };
    } else {
      let person = await transaction.person.findFirst({ where });
      if (!person) {
        person = await transaction.person.create({
          data: { name, role, memberships: { create: { teamId } } },
        });
        await recordAccessChange(transaction, {
          type: "person.added",
          actor: HOST,
          data: { personId: person.id, name, role },
        });
      }
      if (person.role !== role) throw new Problem("conflict", `${name} has the role ${person.role}.`);
      holder = { personId: person.id };
    }
    const token = `cs_${role === "agent" ? "machine" : "person"}_${newSecret()}`;
    const { id } = await transaction.token.create({
      data: { ...holder, digest: digestOf(token), label: "Made on the host" },
    });
    await record(transaction, { type: "token.created", actor: HOST, data: { tokenId: id, ...holder, name } });
    return token;
  });
}

import { authorise, canSee } from "@/core/access";
import { Problem } from "@/core/problem";
import type { Pause } from "@/core/request/pause";
import type { Person } from "@/core/wire/principal";
import { epochCache } from "@/server/audit/epoch-cache";
import { record } from "@/server/audit/record";
import { perService, type Service } from "@/server/service";

const cached = perService(({ database, log }) =>
  epochCache<Pause[]>(log, () =>
    database.prisma.pause.findMany({ omit: { createdAt: true }, orderBy: { id: "asc" } }),
  ),
);

export const allPauses = (service: Service): Promise<Pause[]> => cached(service)("all");

/** Everything is an admin's to pause, and a machine its team's. Gives that team. */
async function teamInCharge(service: Service, person: Person, machineId: string | null) {
  if (machineId === null) return void authorise(person, "administer");
  const machine = await service.database.prisma.machine.findUnique({ where: { id: machineId } });
  if (machine && canSee(person, { teamId: machine.teamId, machine })) return machine.teamId;
  throw new Problem("not-found", "There is no such machine.");
}

export async function startPause(
  service: Service,
  person: Person,
  what: Omit<Pause, "id" | "pausedBy">,
): Promise<Pause> {
  const teamId = await teamInCharge(service, person, what.machineId);
  const pause = await service.database.prisma.$transaction(async (transaction) => {
    const pause = await transaction.pause.create({
      data: { ...what, pausedBy: person.name },
      omit: { createdAt: true },
    });
    await record(
      transaction,
      { type: "pause.started", actor: person, teamId, data: pause },
      { raisesEpoch: true },
    );
    return pause;
  });
  await service.log.catchUp();
  return pause;
}

export async function endPause(service: Service, person: Person, id: string): Promise<void> {
  const { prisma } = service.database;
  const pause = await prisma.pause.findUnique({ where: { id } });
  if (!pause) throw new Problem("not-found", "There is no such pause. It may have been ended already.");
  const teamId = await teamInCharge(service, person, pause.machineId);
  await prisma.$transaction(async (transaction) => {
    if ((await transaction.pause.deleteMany({ where: { id } })).count === 0) return;
    await record(
      transaction,
      { type: "pause.ended", actor: person, teamId, data: { id } },
      { raisesEpoch: true },
    );
  });
  await service.log.catchUp();
}

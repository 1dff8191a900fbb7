import type { RequestRecord } from "@/core/request/record";
import type { Person } from "@/core/wire/principal";
import { record } from "@/server/audit/record";
import type { Service } from "@/server/service";

/** `page` is that of the card, where only one page was revealed. */
export const recordReveal = (service: Service, actor: Person, { id, teamId }: RequestRecord, page?: number) =>
  record(service.database.prisma, { type: "secret.revealed", actor, requestId: id, teamId, data: { page } });

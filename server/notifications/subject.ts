import type { Subject } from "@/core/notifications/message";
import type { RequestRecord } from "@/core/request/record";
import { cardOf } from "@/server/inbox/card";
import type { Service } from "@/server/service";

/** Messages are made from the inbox's own cards, so they mask and mark exactly what it does. */
export const subjectOf = async (service: Service, record: RequestRecord): Promise<Subject> => ({
  card: await cardOf(service, record),
  needsPasskey: record.progress.reviews?.some(({ passkey }) => passkey) ?? false,
});

import type { NotificationEvent } from "@/core/notifications/event";
import { compose, MAX_LISTED, type Message, type Subject } from "@/core/notifications/message";
import type { RequestRecord } from "@/core/request/record";
import { cardOf } from "@/server/inbox/card";
import { logger } from "@/server/logger";
import type { Service } from "@/server/service";
import { Refusal } from "./transport";

/** What a message is to be about. */
export interface Draft {
  id: string;
  event: NotificationEvent;
  records: RequestRecord[];
  /** The receipt of the earlier message that it replaces. */
  revises?: string;
}

/** Messages are made from the inbox's own cards, so they mask and mark exactly what it does. */
export const subjectOf = async (service: Service, record: RequestRecord): Promise<Subject> => ({
  card: await cardOf(service, record),
  needsPasskey: record.progress.reviews?.some(({ passkey }) => passkey) ?? false,
});

export async function messageOf(service: Service, { id, event, records }: Draft): Promise<Message> {
  const listed = records.slice(0, MAX_LISTED);
  // Counted as a failed attempt, so that one request cannot block a channel. The cause may quote it.
  const subjects = await Promise.all(listed.map((record) => subjectOf(service, record))).catch((error) => {
    logger.error({ error }, "a notification could not be made");
    throw new Refusal("The message could not be made. The server's log has the cause");
  });
  const deadlines = records.flatMap(({ status, deadline }) =>
    status === "pending" ? deadline.getTime() : [],
  );
  const expiresAt = deadlines.length > 0 ? new Date(Math.max(...deadlines)).toISOString() : undefined;
  const news = { id, event, subjects, count: records.length, waiting: deadlines.length, expiresAt };
  return compose(news, service.config.publicUrl);
}

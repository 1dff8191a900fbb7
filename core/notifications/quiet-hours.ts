import type { QuietHours } from "../wire/notifications";
import { isUrgent, type NotificationEvent } from "./event";

const MINUTE_MS = 60_000;
const DAY_MINUTES = 24 * 60;

const minutesOf = (time: string) => Number(time.slice(0, 2)) * 60 + Number(time.slice(3, 5));
const minutesBetween = (from: string, to: string) =>
  (minutesOf(to) - minutesOf(from) + DAY_MINUTES) % DAY_MINUTES;

/**
 * When to look again, if quiet hours hold the event back now. That is at most an hour on, so that a change of the
 * clocks cannot make the silence last too long.
 */
export function heldUntil(hours: QuietHours | null, event: NotificationEvent, now: Date): Date | undefined {
  if (!hours || (hours.exceptUrgent && isUrgent(event))) return undefined;
  const time = now.toLocaleTimeString("en-GB", { timeZone: hours.timeZone, timeStyle: "short" });
  if (minutesBetween(hours.from, time) >= minutesBetween(hours.from, hours.until)) return undefined;
  const minutes = Math.min(minutesBetween(time, hours.until), 60 - (minutesOf(time) % 60));
  return new Date((Math.floor(now.getTime() / MINUTE_MS) + minutes) * MINUTE_MS);
}

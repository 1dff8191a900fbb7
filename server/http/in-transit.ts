import type { IncomingMessage, ServerResponse } from "node:http";
import { Problem } from "@/core/problem";
import { SMALL_BYTES, Transit } from "@/server/security/transit";

const tooMuch = (detail: string) =>
  new Problem("rate-limited", `${detail} Try again shortly.`, { retryAfterSeconds: 1 });

/** Fails the reading of a body once its caller's unfinished ones take too much memory. Call it as reading starts. */
export function limitArriving(body: IncomingMessage, callerId: string): void {
  if (body.destroyed || Number(body.headers["content-length"]) <= SMALL_BYTES) return;
  const transit = new Transit(callerId);
  function release() {
    body.off("data", count);
    transit.end();
  }
  function count({ length }: Buffer) {
    if (!transit.add(length)) body.emit("error", tooMuch("This caller is sending too much at once."));
  }
  body.on("data", count).on("end", release).on("close", release).on("error", release);
}

/** Refuses a large reply to a caller who has left too many unread. */
export function limitLeaving(reply: ServerResponse, bytes: number, callerId: string): void {
  if (bytes <= SMALL_BYTES || reply.destroyed) return;
  const transit = new Transit(callerId);
  if (!transit.add(bytes)) throw tooMuch("This caller has left too many large replies unread.");
  reply.on("close", () => transit.end());
}

import type { IncomingMessage } from "node:http";
import { slowDown } from "@/server/requests/fair-share";

const SMALL_BYTES = 64 * 1024;
const MAX_ARRIVING_BYTES = 128 * 1024 * 1024;

/** By caller, the bytes of bodies that have begun to arrive and not yet ended. */
const arriving = new Map<string, number>();

function add(callerId: string, bytes: number): number {
  const total = (arriving.get(callerId) ?? 0) + bytes;
  if (total > 0) arriving.set(callerId, total);
  else arriving.delete(callerId);
  return total;
}

/** Fails the reading of a body once its caller's unfinished ones take too much memory. Call it as reading starts. */
export function limitArriving(body: IncomingMessage, callerId: string): void {
  if (body.destroyed || Number(body.headers["content-length"]) <= SMALL_BYTES) return;
  let own = 0;
  function release() {
    body.off("data", count);
    add(callerId, -own);
    own = 0;
  }
  function count({ length }: Buffer) {
    own += length;
    if (add(callerId, length) <= MAX_ARRIVING_BYTES) return;
    release();
    body.emit("error", slowDown("is sending too much at once"));
  }
  body.on("data", count).on("end", release).on("close", release).on("error", release);
}

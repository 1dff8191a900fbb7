import { closeSync, openSync, readSync } from "node:fs";
import { v7 as uuid } from "uuid";

/** For the hook, where loading `node:crypto` would add a fifth of Node's own start-up time. */
export function newId(): string {
  const random = new Uint8Array(16);
  const device = openSync("/dev/urandom", "r");
  readSync(device, random);
  closeSync(device);
  return uuid({ random });
}

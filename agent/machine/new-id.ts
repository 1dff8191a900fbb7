import { closeSync, openSync, readSync } from "node:fs";
import { v7 as uuid } from "uuid";
import { onWindows } from "./platform";

/** For the hook, where loading `node:crypto` would add a fifth of Node's own start-up time. */
export function newId(): string {
  const random = new Uint8Array(16);
  if (onWindows()) return uuid({ random: crypto.getRandomValues(random) });
  const device = openSync("/dev/urandom", "r");
  readSync(device, random);
  closeSync(device);
  return uuid({ random });
}

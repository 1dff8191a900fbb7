import { setImmediate } from "node:timers/promises";
import type { Pause } from "@/core/learning/past-call";

// A live request needs several turns of the event loop, and waits for a slice in each.
const SLICE_MS = 2;

let lastTurn: Promise<void> = Promise.resolve();

/** Cuts long work into slices. However much is under way, one slice runs in each turn of the event loop. */
export function pace(signal: AbortSignal): Pause {
  let sliceEnd = 0;
  return () => {
    if (performance.now() < sliceEnd) return undefined;
    lastTurn = lastTurn.then(() => setImmediate());
    return lastTurn.then(() => {
      signal.throwIfAborted();
      sliceEnd = performance.now() + SLICE_MS;
    });
  };
}

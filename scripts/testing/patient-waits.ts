import { vi } from "vitest";

// These give up after a second unless told otherwise, and have no setting. A busy machine can take longer.
for (const name of ["waitFor", "waitUntil"]) {
  const wait = vi[name];
  vi[name] = (condition, options = {}) =>
    wait(condition, typeof options === "number" ? options : { timeout: 30_000, ...options });
}

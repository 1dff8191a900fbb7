// An ordinary agent, in a process of its own so that making large input does not count as its waiting.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connectAgent } from "./clients";
import { timed } from "./measure";
import type { Stall } from "./stalls";
import { routineCall } from "./workload";

const REST_MS = 4;

const [url = "", token = "", pid] = process.argv.slice(2);
const threadMs = () => Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/schedstat`, "utf8"), 10) / 1e6;

const socket = await connectAgent(url, token);
let isAsked = true;
process.on("message", () => {
  isAsked = true;
});
process.on("disconnect", () => process.exit(0));

const worst: Stall = { waitedMs: 0, workedMs: 0 };
for (;;) {
  const before = threadMs();
  worst.waitedMs = Math.max(worst.waitedMs, await timed(() => socket.emitWithAck("request", routineCall(0))));
  worst.workedMs = Math.max(worst.workedMs, threadMs() - before);
  if (isAsked) {
    process.send?.(worst);
    Object.assign(worst, { waitedMs: 0, workedMs: 0 });
    isAsked = false;
  }
  await sleep(REST_MS);
}

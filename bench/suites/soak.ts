import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer, type TestServer } from "@/e2e/support/server";
import type { Figure, Suite } from "../harness/figure";
import { median, timed } from "../harness/measure";
import { type Activity, mixedTraffic } from "../harness/mixed-traffic";
import { cpuSeconds, residentMegabytes } from "../harness/process";

const DURATION_MS = 30 * 60 * 1000;
const SAMPLES = 360;
/** Code is compiled, and pools and caches fill, in this share of the run. */
const WARM_UP = 1 / 3;
const PATIENCE_MS = 30_000;

type Sample = Awaited<ReturnType<typeof sampleOf>>;

async function sampleOf(server: TestServer, auditor: string) {
  const { body } = await server.api(auditor, "GET", "/metrics");
  return {
    resident: residentMegabytes(server.pid),
    heap: Number(/^nodejs_heap_size_used_bytes (\d+)/m.exec(body)?.[1]) / 2 ** 20,
    descriptors: readdirSync(`/proc/${server.pid}/fd`).length,
  };
}

/** The last quarter of the samples against the first. Medians, since the collector makes each a sawtooth. */
function trendOf(samples: Sample[], measure: keyof Sample): Pick<Figure, "value" | "baseline"> {
  const values = samples.map((sample) => sample[measure]);
  const quarter = Math.ceil(values.length / 4);
  return {
    value: median(values.slice(-quarter)),
    baseline: { name: "that after warm-up", value: median(values.slice(0, quarter)) },
  };
}

/** Starts each activity at its interval, whether or not the last one has finished. */
function keepUp(activities: Record<string, Activity>) {
  const counts = new Map<string, number>();
  const failures: string[] = [];
  const underWay = new Set<Promise<unknown>>();
  const timers = Object.entries(activities).map(([name, { everyMs, act }]) =>
    setInterval(() => {
      const turn = counts.get(name) ?? 0;
      counts.set(name, turn + 1);
      const acting = act(turn)
        .catch((error) => failures.push(`${name}: ${error.message}`))
        .finally(() => underWay.delete(acting));
      underWay.add(acting);
    }, everyMs),
  );
  return async () => {
    timers.forEach(clearInterval);
    await Promise.race([Promise.all(underWay), sleep(PATIENCE_MS)]);
    return { counts, failures, unanswered: underWay.size };
  };
}

export const suite: Suite = async ({ scale, report }) => {
  const server = await startServer();
  const auditor = await server.token("auditor", "Monitoring");
  const finish = keepUp(await mixedTraffic(server));
  const [started, cpuBefore] = [performance.now(), cpuSeconds(server.pid)];
  const samples: Sample[] = [];
  const count = Math.ceil(SAMPLES * Math.min(scale, 1));
  while (samples.length < count) {
    await sleep((DURATION_MS * scale) / count);
    samples.push(await sampleOf(server, auditor));
  }
  const seconds = (performance.now() - started) / 1000;
  const share = (cpuSeconds(server.pid) - cpuBefore) / seconds;
  const { counts, failures, unanswered } = await finish();

  report({ name: "Mixed traffic", value: seconds / 60, unit: "minutes" });
  for (const [name, value] of counts) report({ name: `  ${name}`, value, unit: "" });
  for (const failure of new Set(failures)) console.error(failure);
  const none = { unit: "", target: { atMost: 0 } };
  report({ name: "Wrong or missing answers", value: failures.length + unanswered, ...none });
  report({ name: "Errors in the log", value: server.output().split('"level":50').length - 1, ...none });
  report({ name: "The server's share of a core", value: share * 100, unit: "%" });

  const warm = samples.slice(Math.floor(count * WARM_UP));
  const target = { atMost: 1.05 };
  report({ name: "Resident memory at the end", ...trendOf(warm, "resident"), unit: "MB", target });
  report({ name: "  the heap in use", ...trendOf(warm, "heap"), unit: "MB", target });
  report({ name: "  open files and sockets", ...trendOf(warm, "descriptors"), unit: "", target });
  report({
    name: "  the most that was resident",
    value: Math.max(...samples.map(({ resident }) => resident)),
    unit: "MB",
  });

  let exitCode: number | null = null;
  const drainMs = await timed(async () => {
    exitCode = await server.kill("SIGTERM");
  });
  report({
    name: "From SIGTERM until it exits, with agents and browsers connected",
    value: drainMs,
    unit: "ms",
  });
  report({ name: "  its exit code", value: exitCode ?? Number.NaN, ...none });
  await server.stop();
};

import { once } from "node:events";
import type { GateResult, Request } from "@/core/wire/request";
import { startServer } from "@/e2e/support/server";
import { connectAgent, httpPoster } from "../harness/clients";
import type { Suite } from "../harness/figure";
import { startFloor } from "../harness/floor";
import { alternate, closedLoop, type Load, median, medianOf, timed } from "../harness/measure";
import { BENCH_POLICY, routineCall } from "../harness/workload";

const CLIENTS = 64;
const ROUNDS = 3;
const SECONDS = 2;
const DECISIONS = 300;

function expectOutcome(outcome: string, wanted: string): void {
  if (outcome !== wanted) throw new Error(`The benchmark expected ${wanted}, and got ${outcome}.`);
}

const eachClient = <Client>(make: (index: number) => Client) =>
  Array.from({ length: CLIENTS }, (_, index) => make(index));

export const suite: Suite = async ({ report }) => {
  const server = await startServer();
  const floor = await startFloor(server.dataDir);
  const [agent, admin] = [await server.token("agent", "bench"), await server.token("admin", "lead")];
  await server.api(admin, "PUT", "/policy", BENCH_POLICY);
  // As on any real server: once a page has been drawn, Next.js makes every promise in the process dearer.
  await (await fetch(`${server.url}/sign-in`)).text();

  const overSocket = (url: string) =>
    Promise.all(
      eachClient(async (index) => {
        const socket = await connectAgent(url, agent);
        return async () =>
          expectOutcome((await socket.emitWithAck("request", routineCall(index))).status, "allowed");
      }),
    );
  const clients = {
    floor: await overSocket(floor.url),
    socket: await overSocket(server.url),
    http: eachClient((index) => {
      const post = httpPoster(server.url, agent);
      return async () =>
        expectOutcome((await post<Request>("/requests", routineCall(index))).status, "allowed");
    }),
    gate: eachClient((index) => {
      const post = httpPoster(server.url, agent);
      return async () =>
        expectOutcome(
          (await post<GateResult>("/gate", Object.assign(routineCall(index), { facts: { abridged: true } })))
            .verdict,
          "pass",
        );
    }),
  };
  for (const kind of Object.values(clients)) await closedLoop(kind, 1);

  const many = await alternate(ROUNDS, {
    floor: () => closedLoop(clients.floor, SECONDS),
    socket: () => closedLoop(clients.socket, SECONDS),
    http: () => closedLoop(clients.http, SECONDS),
    gate: () => closedLoop(clients.gate, SECONDS),
  });
  const baseline = { name: "the floor", value: medianOf(many.floor, "perSecond") };
  const reportRate = (name: string, loads: Load[], atLeast: number) =>
    report({ name, value: medianOf(loads, "perSecond"), unit: "a second", baseline, target: { atLeast } });
  reportRate("Durable decisions over Socket.IO, 64 clients", many.socket, 0.5);
  report({
    name: "  99th percentile",
    value: medianOf(many.socket, "p99"),
    unit: "ms",
    target: { atMost: 40 },
  });
  reportRate("Durable decisions over HTTP, 64 clients", many.http, 0.35);
  reportRate("Gate calls over HTTP, 64 clients", many.gate, 0.35);

  const waiting = await connectAgent(server.url, agent);
  const review = httpPoster(server.url, admin);
  async function decisionToAgent(): Promise<Load> {
    const latencies: number[] = [];
    for (let count = 0; count < DECISIONS; count++) {
      const { id } = await waiting.emitWithAck("request", routineCall(0, `git push origin branch-${count}`));
      const resolved = once(waiting as never, "resolved");
      const answered = review(`/requests/${id}/decision`, { decision: "allow" });
      latencies.push(await timed(() => resolved));
      await answered;
    }
    return { perSecond: 0, p50: median(latencies), p99: 0 };
  }
  const one = await alternate(ROUNDS, {
    floor: () => closedLoop(clients.floor.slice(0, 1), 1),
    socket: () => closedLoop(clients.socket.slice(0, 1), 1),
    decision: decisionToAgent,
  });
  const single = { unit: "ms", baseline: { name: "the floor", value: medianOf(one.floor, "p50") } };
  report({
    name: "One client, median",
    value: medianOf(one.socket, "p50"),
    ...single,
    target: { atMost: 1.5 },
  });
  const name = "A reviewer's decision until the agent has it, median";
  report({ name, value: medianOf(one.decision, "p50"), ...single, target: { atMost: 3 } });

  floor.stop();
  await server.stop();
};

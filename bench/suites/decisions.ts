import { startServer } from "@/e2e/support/server";
import { decisionWork, socketWork } from "../harness/decision-work";
import type { Suite } from "../harness/figure";
import { startFloor } from "../harness/floor";
import { alternate, type Load, medianOf } from "../harness/measure";

const ROUNDS = 5;

export const suite: Suite = async ({ report }) => {
  const server = await startServer();
  const floorServer = await startFloor(server.dataDir);
  const floor = await socketWork(floorServer.url, "");
  await floor.socket();
  const { rounds, settled, database } = await decisionWork(server);
  const thenSettled = (round: () => Promise<Load>) => () => round().finally(settled);

  const many = await alternate(ROUNDS, {
    floor: floor.socket,
    socket: thenSettled(rounds.socket),
    http: thenSettled(rounds.http),
    gate: thenSettled(rounds.gate),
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

  const one = await alternate(ROUNDS, {
    floor: floor.single,
    socket: thenSettled(rounds.single),
    decision: thenSettled(rounds.decision),
  });
  const alone = { name: "the floor", value: medianOf(one.floor, "p50") };
  const reportTime = (name: string, loads: Load[], atMost: number) =>
    report({ name, value: medianOf(loads, "p50"), unit: "ms", baseline: alone, target: { atMost } });
  reportTime("One client, median", one.socket, 1.5);
  reportTime("A reviewer's decision until the agent has it, median", one.decision, 3);

  floorServer.stop();
  await database.pool.end();
  await server.stop();
};

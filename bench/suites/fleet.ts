import { setTimeout as sleep } from "node:timers/promises";
import { io, type Socket } from "socket.io-client";
import type { Request } from "@/core/wire/request";
import { startServer, type TestServer } from "@/e2e/support/server";
import type { Figure, Suite } from "../harness/figure";
import { timed } from "../harness/measure";
import { cpuSeconds, residentMegabytes } from "../harness/process";
import { routineCall } from "../harness/workload";

const AGENTS = 10_000;
const MACHINES = 100;
const SETTLE_MS = 20_000;
const IDLE_SECONDS = 10;

async function idleFigures(server: TestServer, state: string): Promise<Figure[]> {
  await sleep(SETTLE_MS);
  const before = cpuSeconds(server.pid);
  await sleep(IDLE_SECONDS * 1000);
  const share = (cpuSeconds(server.pid) - before) / IDLE_SECONDS;
  return [
    {
      name: `Idle server's memory, ${state}`,
      value: residentMegabytes(server.pid),
      unit: "MB",
      target: { atMost: 200 },
    },
    { name: "  its share of a core", value: share * 100, unit: "%", target: { atMost: 1 } },
  ];
}

/** An agent that waits on one request, and asks again after each reconnection. */
function waitingAgent(url: string, token: string, index: number) {
  const call = routineCall(index, `git push origin branch-${index}`);
  const socket: Socket = io(`${url}/agent`, { auth: { token }, transports: ["websocket"], forceNew: true });
  const nextAcknowledgement = () =>
    new Promise<void>((resolve, reject) =>
      socket.once("connect", () =>
        socket.emit("request", call, (reply: Request) =>
          reply.status === "pending" ? resolve() : reject(new Error(JSON.stringify(reply))),
        ),
      ),
    );
  return { socket, nextAcknowledgement };
}

export const suite: Suite = async ({ scale, report }) => {
  const server = await startServer();
  await server.kill("SIGTERM");
  report({
    name: "A later start, until it serves",
    value: await timed(server.restart),
    unit: "ms",
    target: { atMost: 3000 },
  });
  (await idleFigures(server, "before any page")).forEach(report);
  await (await fetch(`${server.url}/sign-in`)).text();
  (await idleFigures(server, "after a page")).forEach(report);

  const admin = await server.token("admin", "lead");
  const tokens: string[] = [];
  for (let index = 0; index < MACHINES; index++) {
    tokens.push((await server.api(admin, "POST", "/machines", { name: `machine-${index}` })).body.token);
  }
  const agents: ReturnType<typeof waitingAgent>[] = [];
  while (agents.length < AGENTS * scale) {
    const wave = tokens.map((token, index) => waitingAgent(server.url, token, agents.length + index));
    await Promise.all(wave.map((agent) => agent.nextAcknowledgement()));
    agents.push(...wave);
  }
  const name = `Memory with ${agents.length.toLocaleString("en")} agents, each with a request waiting`;
  report({ name, value: residentMegabytes(server.pid), unit: "MB", target: { atMost: 500 } });

  const allBack = Promise.all(agents.map((agent) => agent.nextAcknowledgement()));
  const milliseconds = await timed(() => Promise.all([server.restart(), allBack]));
  report({
    name: "  all back after kill -9 and a restart",
    value: milliseconds / 1000,
    unit: "s",
    target: { atMost: 30 },
  });
  for (const { socket } of agents) socket.close();
  await server.stop();
};

import { once } from "node:events";
import { io, type Socket } from "socket.io-client";
import { type Card, MAX_CARDS_AT_ONCE } from "@/core/card/card";
import { PEOPLE_NAMESPACE } from "@/core/card/events";
import type { GateResult, Request } from "@/core/wire/request";
import { PASSWORD } from "@/e2e/support/people";
import type { TestServer } from "@/e2e/support/server";
import { connectAgent, httpPoster } from "./clients";
import { BENCH_POLICY, routineCall } from "./workload";

const AGENTS = 50;
const BROWSERS = 4;
const PAGES = ["/", "/history", "/sessions", "/audit", "/policy", "/insights", "/settings/fleet"];

export interface Activity {
  everyMs: number;
  act(turn: number): Promise<unknown>;
}

function expectOutcome(outcome: unknown, wanted: unknown): void {
  if (outcome !== wanted) throw new Error(`Expected ${wanted}, and got ${outcome}.`);
}

async function signIn(server: TestServer): Promise<string> {
  const token = new URL(server.setupLink).searchParams.get("token");
  const person = { token, name: "Team lead", email: "lead@example.com", password: PASSWORD };
  const { headers } = await server.api(undefined, "POST", "/auth/link", person);
  return headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}

/** What a team's day is made of. Each activity checks its own answers. */
export async function mixedTraffic(server: TestServer): Promise<Record<string, Activity>> {
  const cookie = await signIn(server);
  const [agent, admin] = [await server.token("agent", "bench"), await server.token("admin", "Admin")];
  await server.api(admin, "PUT", "/policy", BENCH_POLICY);
  const [report, review] = [httpPoster(server.url, agent), httpPoster(server.url, admin)];

  let lastCard: Card | undefined;
  async function openBrowser(): Promise<Socket> {
    const options = { extraHeaders: { cookie, origin: server.url }, forceNew: true, reconnection: false };
    const socket = io(server.url + PEOPLE_NAMESPACE, { ...options, transports: ["websocket"] });
    await new Promise<void>((resolve, reject) =>
      socket.once("connect", resolve).once("connect_error", reject),
    );
    return socket.on("card", (card: Card) => {
      lastCard = card;
      if (Math.random() < 0.1) socket.emit("viewing", card.id);
    });
  }
  const browsers = await Promise.all(Array.from({ length: BROWSERS }, openBrowser));
  const agents = await Promise.all(Array.from({ length: AGENTS }, () => connectAgent(server.url, agent)));

  let newestSession = AGENTS;
  const callIn = (turn: number, command?: string) => routineCall(newestSession - (turn % AGENTS), command);
  const push = (turn: number) => callIn(turn, `git push origin branch-${turn}`);
  const tell = (session: number, events: object[]) => {
    const { id, ...rest } = routineCall(session).session;
    return server.api(agent, "POST", `/sessions/${id}/events`, { session: rest, events });
  };
  const read = async (path: string) => {
    const response = await fetch(server.url + path, { headers: { cookie }, redirect: "manual" });
    await response.arrayBuffer();
    expectOutcome(`${path} ${response.status}`, `${path} 200`);
  };

  /** Asks on a connection of its own, as a hook does. */
  async function wait(call: object, meanwhile: (id: string) => Promise<unknown>): Promise<Request> {
    const socket = await connectAgent(server.url, agent);
    try {
      const resolved = once(socket as never, "resolved");
      await meanwhile((await socket.emitWithAck("request", call)).id);
      return (await resolved)[0];
    } finally {
      socket.close();
    }
  }

  return {
    "rule-decided requests": {
      everyMs: 100,
      async act(turn) {
        const request = await agents[turn % AGENTS]?.emitWithAck("request", callIn(turn));
        expectOutcome(request.status, "allowed");
      },
    },
    "gate calls": {
      everyMs: 100,
      act: async (turn) => expectOutcome((await report<GateResult>("/gate", callIn(turn))).verdict, "pass"),
    },
    "human decisions": {
      everyMs: 1000,
      async act(turn) {
        const [decision, status] = turn % 4 === 0 ? ["deny", "denied"] : ["allow", "allowed"];
        const request = await wait(push(turn), (id) => review(`/requests/${id}/decision`, { decision }));
        expectOutcome(request.status, status);
      },
    },
    expiries: {
      everyMs: 3000,
      act: async (turn) =>
        expectOutcome((await wait({ ...push(turn), timeoutSeconds: 2 }, async () => {})).status, "expired"),
    },
    "agents that reconnect while they wait": {
      everyMs: 2000,
      async act(turn) {
        const [call, first] = [push(turn), await connectAgent(server.url, agent)];
        await first.emitWithAck("request", call);
        first.io.engine.close();
        const request = await wait(call, (id) => report(`/requests/${id}/withdraw`, {}));
        expectOutcome(request.status, "withdrawn");
      },
    },
    "new sessions": {
      everyMs: 1000,
      async act(turn) {
        const prompt = { type: "prompt", text: `Please fix case ${turn}` };
        expectOutcome((await tell(newestSession + 1, [{ type: "started" }, prompt])).status, 204);
        // Far enough back that it has no request waiting, which its end would withdraw.
        await tell(Math.max(0, ++newestSession - 4 * AGENTS), [{ type: "ended" }]);
      },
    },
    "page loads": {
      everyMs: 3000,
      act: (turn) =>
        read(turn % 2 && lastCard ? `/requests/${lastCard.id}` : `${PAGES[turn % PAGES.length]}`),
    },
    "browsers that reconnect": {
      everyMs: 5000,
      async act() {
        browsers.push(await openBrowser());
        browsers.shift()?.close();
        await read(`/api/v1/inbox?limit=${MAX_CARDS_AT_ONCE}`);
      },
    },
    "policy changes": {
      everyMs: 120_000,
      async act(turn) {
        const saved = await server.api(admin, "PUT", "/policy", {
          ...BENCH_POLICY,
          deadlineSeconds: 600 + turn,
        });
        expectOutcome(saved.status, 200);
      },
    },
  };
}

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { v7 as uuid } from "uuid";
import { Client } from "@/agent/client/client";
import { type Editor, MIRROR_AGENT, playAgent, startEditor } from "@/e2e/support/editor";
import { createMachine } from "@/e2e/support/machine";
import { startServer } from "@/e2e/support/server";
import type { Suite } from "../harness/figure";
import { alternate, median, timed } from "../harness/measure";
import { BENCH_POLICY, routineCall } from "../harness/workload";

const ROUNDS = 300;
const SETTLING_MS = 2000;

const roundTrip = (editor: Editor) => () =>
  timed(() => {
    editor.send({ method: "_ping" });
    return editor.next(({ method, params }) => method === "_heard" && params.line.includes("_ping"));
  });

/** The proxy as `connect acp` installs it, in front of an agent that does no work. */
export const suite: Suite = async ({ scale, report }) => {
  const server = await startServer();
  const machine = createMachine();
  const [admin, token] = [await server.token("admin", "lead"), await server.token("agent", "bench")];
  await server.api(admin, "PUT", "/policy", BENCH_POLICY);
  await machine.countersign("connect", "acp", "--url", server.url, "--token", token);
  const launcher = join(machine.home, ".countersign/bin/countersign");
  const proxied = startEditor(machine, [launcher, "acp", "--", ...MIRROR_AGENT]);
  const agent = await playAgent(proxied);
  const client = new Client({ url: server.url, token });
  const { tool, input } = routineCall(0);
  const session = { id: "direct", agent: "script", cwd: machine.project };

  const times = await alternate(Math.ceil(ROUNDS * scale), {
    bareMessage: roundTrip(startEditor(machine, MIRROR_AGENT)),
    message: roundTrip(proxied),
    bareRequest: () => timed(() => client.submit({ id: uuid(), session, tool, input })),
    request: () =>
      timed(async () => {
        const answer = await agent.askToRun(String(input.command));
        if (answer !== "allow_once!") throw new Error(`The proxy answered ${answer}.`);
      }),
  });
  const reportAdded = (name: string, value: number) =>
    report({ name, value, unit: "ms", target: { atMost: 5 } });
  reportAdded(
    "ACP proxy, added to a message and its reply",
    median(times.message) - median(times.bareMessage),
  );
  // Dictating the request to the agent and hearing its answer back is one round trip that no real agent makes.
  const request = median(times.request) - median(times.message);
  reportAdded("ACP proxy, added to a request over plain HTTP", request - median(times.bareRequest));

  // A wait loads the socket library, so the proxy is measured after one.
  const waited = agent.askToRun("unlisted-program");
  proxied.choose(await proxied.nextPrompt(), "allow_once");
  await waited;
  await sleep(SETTLING_MS);
  const kilobytes = execFileSync("ps", ["-o", "rss=", "-p", String(proxied.child.pid)], { encoding: "utf8" });
  report({
    name: "ACP proxy, idle memory",
    value: Number(kilobytes) / 1024,
    unit: "MB",
    target: { atMost: 80 },
  });
  await machine.remove();
  await server.stop();
};

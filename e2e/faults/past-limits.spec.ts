import { expect, test } from "@playwright/test";
import { connectAgent } from "@/bench/harness/clients";
import { cpuSeconds } from "@/bench/harness/process";
import { routineCall } from "@/bench/harness/workload";
import { LONG_POLICIES } from "@/core/policy/testing/long-policies";
import { fill, numbered } from "@/core/rules/testing/long-input";
import { startServer } from "../support/server";

const MEGABYTE = 1024 * 1024;
const HEAP_MEGABYTES = 192;
/** Processor time, so that a busy machine does not count. Reading any of these in full would take several times as long. */
const QUICK_SECONDS = 3;

const withInput = (json: string) =>
  JSON.stringify({ ...routineCall(0), input: "INPUT" }).replace('"INPUT"', json);
const rules = (execpolicy: string) => JSON.stringify({ text: JSON.stringify({ execpolicy }), basedOn: 0 });
const policy = (text: string) => JSON.stringify({ text, basedOn: 0 });

const REQUESTS: Record<string, [body: () => string, cause: string]> = {
  size: [() => withInput(`{"a": "${fill("a", 15 * MEGABYTE)}"}`), "limit of 13 MB"],
  values: [() => withInput(`{"a": [${fill("{},", 9 * MEGABYTE)}0]}`), "100,000 JSON values"],
  depth: [() => withInput(fill("[", 4 * MEGABYTE) + fill("]", 4 * MEGABYTE)), "nested deeper"],
};
const POLICIES: typeof REQUESTS = {
  size: [() => policy(fill("#", 1.5 * MEGABYTE)), "1048576"],
  depth: [() => policy(LONG_POLICIES["open brackets"](MEGABYTE - 100)), "nested"],
  aliases: [() => policy(LONG_POLICIES["aliases that multiply"](2000)), "alias"],
  rules: [
    () => policy(`permissions: { deny: [${numbered((n) => `T${n},`, 150_000)}] }`),
    "more than 20000 rules",
  ],
  steps: [() => rules("[[0 for a in range(9999)] for b in range(9999)]"), "too many steps"],
  memory: [() => rules('x = "a"\nfor n in range(99): x += x'), "too much memory"],
};

test("input past a limit is refused quickly by a server with little memory, which goes on working", async () => {
  test.skip(process.platform !== "linux", "Processor time is read from /proc.");
  test.setTimeout(200_000);
  const server = await startServer({
    env: { NODE_OPTIONS: `--max-old-space-size=${HEAP_MEGABYTES}`, COUNTERSIGN_CALLS_PER_SECOND: "5" },
  });
  try {
    const [agent, admin] = await Promise.all([
      server.token("agent", "laptop"),
      server.token("admin", "Admin"),
    ]);
    const socket = await connectAgent(server.url, agent);
    async function expectRefusal(name: string, cause: string, send: () => Promise<string>) {
      const before = cpuSeconds(server.pid);
      expect(await send(), name).toContain(cause);
      expect(cpuSeconds(server.pid) - before, name).toBeLessThan(QUICK_SECONDS);
    }
    async function overHttp(token: string, method: string, path: string, body: string) {
      const headers = { authorization: `Bearer ${token}` };
      return (await (await fetch(`${server.url}/api/v1${path}`, { method, headers, body })).json()).detail;
    }
    // Written by hand, since the client would have to parse the body in order to send it.
    const overSocket = (body: string) =>
      new Promise<string>((resolve) =>
        socket.io.engine.once("data", resolve).send(`2/agent,99["request",${body}]`),
      );

    for (const [name, [body, cause]] of Object.entries(REQUESTS)) {
      await expectRefusal(`a request's ${name}`, cause, () => overHttp(agent, "POST", "/requests", body()));
      await expectRefusal(`a message's ${name}`, cause, () => overSocket(body()));
    }
    for (const [name, [body, cause]] of Object.entries(POLICIES))
      await expectRefusal(`a policy's ${name}`, cause, () =>
        overHttp(admin, "PUT", "/policy/document", body()),
      );

    const flood = await Promise.all(
      Array.from({ length: 500 }, () => socket.emitWithAck("request", routineCall(0))),
    );
    expect(flood[0].status).toBe("pending");
    expect(flood.findLast(({ problem }) => problem).problem).toMatchObject({
      status: 429,
      retryAfterSeconds: 1,
    });
    socket.close();
    expect(await server.kill("SIGTERM")).toBe(0);
  } finally {
    await server.stop();
  }
});

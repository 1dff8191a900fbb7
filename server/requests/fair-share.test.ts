import { expect, onTestFinished, test } from "vitest";
import { startTestServer, submission } from "@/server/testing/server";

async function serverWith(env) {
  const server = await startTestServer({ env });
  onTestFinished(server.stop);
  return server;
}

test("a machine over its rate is told when to retry, and another is served", async () => {
  const server = await serverWith({ COUNTERSIGN_CALLS_PER_SECOND: "0.001" });
  const post = (token) => server.api(token, "POST", "/requests", submission());
  const answers = [
    await post(server.agent),
    await post(server.agent),
    await post(await server.token("agent", "other")),
  ];
  expect(answers.map(({ status }) => status)).toEqual([200, 429, 200]);
  expect(answers[1].headers.get("retry-after")).toBe("1");
  const { problem } = await (await server.connect()).emitWithAck("request", submission());
  expect(problem).toMatchObject({ status: 429, retryAfterSeconds: 1 });
});

test("a flood queues behind itself, so that another machine's request overtakes most of it", async () => {
  const server = await serverWith({});
  await server.setPolicy({ permissions: { allow: ["Bash"] } });
  const [flooder, other] = [
    await server.connect(),
    await server.connect(await server.token("agent", "other")),
  ];
  await other.emitWithAck("request", submission());

  const flood = Array.from({ length: 5000 }, () => flooder.emitWithAck("request", submission()));
  await flood[0];
  const { id } = await other.emitWithAck("request", submission());
  expect(new Set((await Promise.all(flood)).map(({ status }) => status))).toEqual(new Set(["allowed"]));
  const [{ position }] = await server.entries(id);
  expect(position).toBeLessThan(5000);
});

test("a machine with too many waiting adds no more, but still hears of those that it has", async () => {
  const server = await serverWith({ COUNTERSIGN_PENDING_PER_MACHINE: "1" });
  const first = submission();
  await server.ask(first);
  await expect.poll(async () => (await server.ask()).status, { timeout: 30_000, interval: 200 }).toBe(429);
  expect((await server.ask(first)).status).toBe("pending");
});

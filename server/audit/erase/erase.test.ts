import { expect, test } from "vitest";
import { submission } from "@/server/testing/server";
import { exportLog } from "../export/export";
import { sealerOf } from "../seal/sealer";
import { auditedServerForTest, verifyText } from "../testing/audited-server";
import { retentionOf } from "./retention";

const erase = (server, id) =>
  server.api(server.admin, "POST", `/audit/requests/${id}/erasure`, { reason: "Leaked" });

async function tablesHolding(server, text) {
  const holding = [];
  for (const { tablename } of await server.sql(
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
  )) {
    const rows = await server.sql(`SELECT FROM ${tablename} AS row WHERE row::text ILIKE $1`, [`%${text}%`]);
    if (rows.length > 0) holding.push(tablename);
  }
  return holding.sort();
}

test("erasure takes its session's prompts and the secret's tag, and spares other sessions", async () => {
  const server = await auditedServerForTest();
  const secret = "9f8e7d6c5b4a3210";
  const prompt = (session, text) =>
    server.api(server.agent, "POST", `/sessions/${session}/events`, { events: [{ type: "prompt", text }] });
  await prompt("session-1", `Release with DEPLOY_TOKEN=${secret}`);
  await prompt("session-2", "Release the docs");
  const id = await server.decided(`DEPLOY_TOKEN=${secret} make release`);
  await expect
    .poll(async () => (await server.search({ q: secret })).items, { timeout: 10_000 })
    .toHaveLength(2);

  await erase(server, id);
  expect(await tablesHolding(server, secret)).toEqual([]);
  expect(await tablesHolding(server, "secret:")).toEqual([]);
  expect((await server.search({ q: "release" })).items).toMatchObject([{ gist: "Release the docs" }]);
});

test.each([
  [{}, 30],
  [{ COUNTERSIGN_RETENTION_DAYS: "7" }, 7],
  [{ COUNTERSIGN_RETENTION_DAYS: "365" }, 30],
])("under %j, timelines are kept for %i days", (env, days) => {
  expect(retentionOf({ env }).timelineDays).toBe(days);
});

test("erasure leaves no copy, and the request, its receipt and the log still verify", async () => {
  const server = await auditedServerForTest();
  for (const command of ["login hunter2", "ls kept"])
    await server.api(server.agent, "POST", "/gate", submission(command));
  const id = await server.decided(
    "login hunter2",
    { decision: "allow", scope: "session", message: "Rotate hunter2" },
    { reason: "hunter2" },
  );
  await expect
    .poll(async () => (await server.search({ q: "hunter2" })).items, { timeout: 10_000 })
    .toHaveLength(2);
  expect(await tablesHolding(server, "hunter2")).toEqual(["requests", "search_rows", "session_events"]);

  expect((await erase(server, id)).status).toBe(204);
  expect((await erase(server, id)).status).toBe(204);
  expect(await tablesHolding(server, "hunter2")).toEqual([]);
  expect(await server.sql("SELECT FROM grants")).toEqual([]);
  expect((await server.search({ q: "ls kept" })).items).toHaveLength(1);
  expect(await server.read(id)).toMatchObject({
    status: "allowed",
    erased: true,
    input: {},
    decidedBy: { name: "reviewer" },
  });
  expect((await server.search({ q: id })).items).toMatchObject([
    { erased: true, verification: { state: "verified" } },
  ]);
  expect((await server.entries(id)).filter(({ type }) => type === "content.erased")).toMatchObject([
    { actor: { name: "admin" }, data: { reason: "Leaked" } },
  ]);
  for (const path of ["/export", `/requests/${id}/receipt`]) {
    expect(verifyText(await server.get(path), await server.get("/key")).erased).toBeGreaterThan(1);
  }
  expect(await tablesHolding(server, "hunter2")).toEqual([]);
});

test("a waiting request is not erased", async () => {
  const server = await auditedServerForTest();
  const { id } = await server.ask();
  expect((await erase(server, id)).body).toMatchObject({
    status: 409,
    detail: expect.stringContaining("Deny it first"),
  });
});

test("an export that an erasure overtakes goes on to include it", async () => {
  const server = await auditedServerForTest();
  const id = await server.decided("login hunter2");
  const seal = await sealerOf(server.service).sealNow();
  await erase(server, id);
  let log = "";
  for await (const piece of exportLog(server.service, seal)) log += piece;
  expect(verifyText(log, seal.key.text).entries).toBe(seal.checkpoint.size + 1);
});

test("retention erases what ended long enough ago, in batches, and nothing by default", async () => {
  const first = await auditedServerForTest();
  await first.setPolicy({ permissions: { allow: ["Bash(make *)"] } });
  await Promise.all(Array.from({ length: 210 }, (_, index) => first.ask(submission(`make old${index}`))));
  const waiting = await first.ask();
  const erased = async (server) => (await server.sql("SELECT FROM requests WHERE salt IS NULL")).length;

  await (await auditedServerForTest({ sharing: first, env: { COUNTERSIGN_RETENTION_DAYS: "1" } })).halt();
  expect(await erased(first)).toBe(0);
  const server = await auditedServerForTest({
    sharing: first,
    env: { COUNTERSIGN_RETENTION_DAYS: "0.00000001" },
  });
  await expect.poll(() => erased(server), { timeout: 10_000 }).toBe(210);
  expect((await server.read(waiting.id)).input).toEqual({ command: "npm publish" });
  expect(await tablesHolding(server, "make old")).toEqual([]);
  expect(await server.flaw()).toBeUndefined();
  const { items } = await server.search({ outcome: "allowed", limit: 1 });
  expect(items).toMatchObject([{ erased: true, verification: { state: "verified" } }]);
});

test("a call that was held at the gate and then asked about is erased in both its requests", async () => {
  const server = await auditedServerForTest();
  await server.setPolicy({ permissions: { ask: ["Bash"] } });
  const held = submission("login hunter2", { callId: "call-1" });
  await server.api(server.agent, "POST", "/gate", held);
  await server.decide(held.id, "allow");
  const prompt = await server.ask(
    submission("login hunter2", { callId: "call-1", facts: { leavesSandbox: true } }),
  );
  const other = await server.decided("ls kept", undefined, { callId: "call-2" });
  expect((await erase(server, held.id)).body.detail).toContain(prompt.id);

  await server.decide(prompt.id, "deny");
  expect((await erase(server, held.id)).status).toBe(204);
  expect(await tablesHolding(server, "hunter2")).toEqual([]);
  expect((await server.read(other)).input).toEqual({ command: "ls kept" });
  expect((await server.search({ q: prompt.id })).items).toMatchObject([
    { erased: true, verification: { state: "verified" } },
  ]);
  expect(await server.flaw()).toBeUndefined();
});

test.each(["held", "prompt"])(
  "with no call id, erasing the %s request erases the one joined to it",
  async (which) => {
    const server = await auditedServerForTest();
    await server.setPolicy({ permissions: { ask: ["Bash"] } });
    const held = submission("login hunter2");
    await server.api(server.agent, "POST", "/gate", held);
    await server.decide(held.id, "allow");
    const prompt = await server.ask(submission("login hunter2"));
    expect((await erase(server, { held, prompt }[which].id)).status).toBe(204);
    expect(await tablesHolding(server, "hunter2")).toEqual([]);
  },
);

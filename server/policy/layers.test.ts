import { afterEach, beforeEach, expect, test } from "vitest";
import { STARTER_POLICY } from "@/core/policy/starter";
import { startTestServer, submission } from "@/server/testing/server";
import { addTeam, at, readLayer, SHOP, saveLayer } from "./testing/layers";

let server;
beforeEach(async () => {
  server = await startTestServer();
});
afterEach(() => server.stop());

const post = async (path, body, as = server.admin) => (await server.api(as, "POST", path, body)).body;

test("of many saves from one version one is kept, and the others learn who was first", async () => {
  const save = (index) =>
    server.api(server.admin, "PUT", at("/policy/document", SHOP), { text: `# ${index}`, basedOn: 0 });
  const answers = await Promise.all([0, 1, 2, 3, 4].map(save));
  const [won, ...lost] = answers.sort((one, other) => one.status - other.status);
  expect(await readLayer(server, SHOP)).toEqual(won.body);
  for (const { status, body } of lost) {
    expect([status, body.detail]).toEqual([409, expect.stringContaining("admin saved version 1")]);
  }
  const refused = await saveLayer(server, SHOP, "mode: plan\n# \0");
  expect(refused.body.errors).toMatchObject([{ line: 2 }]);
});

test("a reviewer reads the organisation's and their own team's layers, and writes none", async () => {
  await addTeam(server);
  const foreign = { team: "Payments", repository: "acme/ledger" };
  for (const scope of [{}, { team: "Everyone" }, foreign]) await saveLayer(server, scope, "mode: plan");
  const status = async (method, path, scope, body = undefined) =>
    (await server.api(server.reviewer, method, at(path, scope), body)).status;
  const trial = { tool: "Bash", input: { command: "ls" } };
  const reads = (scope) =>
    Promise.all([
      status("GET", "/policy/document", scope),
      status("GET", "/policy/versions", scope),
      status("POST", "/policy/check", scope, {}),
      status("POST", "/policy/test", scope, trial),
      status("POST", "/policy/test", {}, { ...trial, from: scope }),
    ]);
  expect(await reads({ team: "Everyone" })).toEqual([200, 200, 200, 200, 200]);
  expect(await reads(foreign)).toEqual([404, 404, 404, 404, 404]);
  expect(await status("PUT", "/policy/document", { layer: "team" }, { text: "", basedOn: 1 })).toBe(403);
  const listed = await server.api(server.reviewer, "GET", "/policy/layers");
  expect(listed.body.saved).toHaveLength(2);
  expect(JSON.stringify(listed.body)).not.toMatch(/Payments|ledger/);
  expect((await readLayer(server, { layer: "team" })).detail).toBe("team: name one of Everyone, Payments");
});

test("a draft is checked and tried together with the other layers, and not saved", async () => {
  await saveLayer(server, {}, "permissions: {deny: [Bash(git push *)]}");
  const text = "permissions:\n  allow:\n    - Bash(npm test *)\n    - Bash(git push origin *)\n";
  expect((await post(at("/policy/check", SHOP), { text })).warnings).toMatchObject([{ line: 4 }]);
  const input = { command: "npm test && git push origin x; node a.js" };
  expect((await post(at("/policy/test", SHOP), { text, tool: "Bash", input })).parts).toMatchObject([
    { verdict: "allow", match: { source: "repository" } },
    { verdict: "deny", match: { source: "organisation" } },
    { verdict: "none" },
  ]);
  expect((await readLayer(server, SHOP)).version).toBe(0);
  expect(await post("/policy/check", { text: STARTER_POLICY })).toMatchObject({ errors: [], warnings: [] });
});

test("a review rule that nobody could satisfy is refused, unless it was there before", async () => {
  const { prisma } = server.service.database;
  const review = (terms) => `mode: default\nreviews:\n  - {match: [Bash(terraform *)], ${terms}}\n`;
  const refusal = async (terms) => (await saveLayer(server, {}, review(terms))).body.detail;
  expect(await refusal("approvals: 3")).toMatch(/^line 3: .*needs 3 approvals, and only 2/);
  expect(await refusal("from: platform")).toContain("from the group platform, and nobody");
  expect(await refusal("approvals: 2, excludeOwner: true")).toBeUndefined();

  const owner = await prisma.person.findFirstOrThrow({ where: { name: "reviewer" } });
  await prisma.machine.updateMany({ data: { ownerId: owner.id } });
  const text = `${review("approvals: 2, excludeOwner: true")}observe: false`;
  expect((await post("/policy/check", { text })).warnings[0].message).toContain("only 1 could give one");
  expect((await saveLayer(server, {}, text)).status).toBe(200);
  expect((await saveLayer(server, SHOP, text)).status).toBe(422);
});

test("what observe let through is listed by rule, for those who see the team", async () => {
  await server.setPolicy({
    observe: true,
    permissions: { deny: ['Bash(rm "a" *)'], ask: ["Bash(git push *)"] },
  });
  for (const command of ["git push a", "git push b", 'rm "a" \0', "ls"])
    await post("/gate", submission(command), server.agent);
  await post(
    "/gate",
    submission({ tool: "X", input: { observed: { verdict: "deny", rule: "forged" } } }),
    server.agent,
  );
  const observed = async () => (await server.api(server.reviewer, "GET", "/policy/observed")).body.items;
  expect(await observed()).toMatchObject([
    {
      verdict: "hold",
      rule: "Bash(git push *)",
      count: 2,
      calls: [{ gist: "git push b" }, { machine: "laptop" }],
    },
    { verdict: "deny", rule: 'Bash(rm "a" *)', count: 1 },
  ]);
  await server.service.database.prisma.sessionEvent.updateMany({
    data: { teamId: (await addTeam(server)).id },
  });
  expect(await observed()).toEqual([]);
});

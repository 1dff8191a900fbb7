import { startServer } from "@/e2e/support/server";
import { issueToken } from "@/server/accounts/tokens";
import { openDatabase } from "@/server/database/client";
import { databaseUrlOf } from "@/server/database/location";
import type { Suite } from "../harness/figure";
import { median, timed } from "../harness/measure";
import { spreadOver } from "../harness/past-requests";
import { seedRequests, untilIndexed } from "../harness/seed-log";

const REQUESTS = 1_000_000;
/** Within the longest period at any time of day. */
const DAYS = 88;
const TEAMS = 10;
const ROUNDS = 5;

export const suite: Suite = async ({ scale, report }) => {
  const server = await startServer();
  const database = openDatabase(await databaseUrlOf(server.dataDir));
  const admin = await issueToken(database.prisma, { role: "admin", name: "admin" });
  const token = await issueToken(database.prisma, { role: "agent", name: "bench" });
  const machine = (await server.api(token, "GET", "/me")).body;
  const machines = [];
  for (let team = 0; team < TEAMS; team++) {
    const { id: teamId } = await database.prisma.team.create({ data: { name: `Team ${team}` } });
    machines.push({ ...machine, teamId });
  }
  const total = REQUESTS * scale;
  await seedRequests(database, machines, total, spreadOver(DAYS, total));
  await untilIndexed(database);

  const { body: counted } = await server.api(admin, "GET", "/insights?period=90d");
  if (counted.total.requests !== total)
    throw new Error(`${counted.total.requests} of ${total} were counted.`);

  const { body: invitation } = await server.api(admin, "POST", "/invitations", {
    role: "auditor",
    email: "auditor@example.com",
  });
  const { headers } = await fetch(`${server.url}/api/v1/auth/link`, {
    method: "POST",
    headers: { "content-type": "application/json", origin: server.url },
    body: JSON.stringify({
      token: new URL(invitation.url).searchParams.get("token"),
      name: "Auditor",
      password: token,
    }),
  });
  const cookie = headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");

  async function load(path: string) {
    const response = await fetch(server.url + path, { headers: { cookie }, redirect: "error" });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
  }

  for (const path of [
    "/api/v1/insights?period=90d",
    ...["24h", "30d", "90d"].map((period) => `/insights?period=${period}`),
  ]) {
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) times.push(await timed(() => load(path)));
    report({
      name: `${path}, ${total.toLocaleString("en")} requests`,
      value: median(times),
      unit: "ms",
      target: { atMost: 300 },
    });
  }

  await database.pool.end();
  await server.stop();
};

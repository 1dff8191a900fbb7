import { randomBytes, randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { startServer, type TestServer } from "../support/server";
import { PATIENTLY, untilHealthy } from "./fleet";
import { mountSmallDisk } from "./small-disk";

/** Too large, and too random, for the room that is left in any page. */
const bulkyRequest = () => ({
  id: randomUUID(),
  session: { id: "disk", agent: "script", cwd: "/srv/shop" },
  tool: "Write",
  input: { file_path: "/srv/shop/data", content: randomBytes(200_000).toString("base64") },
});

test("a full disk refuses calls for now, shows in /healthz and needs no restart", async () => {
  test.setTimeout(300_000);
  const disk = await mountSmallDisk();
  test.skip(!disk, "This machine cannot mount a tmpfs in a private mount namespace.");
  let server: TestServer | undefined;
  try {
    server = await startServer({ dataDir: join(disk.path, "data") });
    const [agent, admin] = await Promise.all([
      server.token("agent", "laptop"),
      server.token("admin", "Admin"),
    ]);
    const [stored, refused] = [bulkyRequest(), bulkyRequest()];
    expect((await server.api(agent, "POST", "/requests", stored)).status).toBe(200);

    disk.fill();
    const health = async () => (await fetch(`${server.url}/healthz`)).json();
    await expect
      .poll(health, PATIENTLY)
      .toMatchObject({ status: 503, detail: "The database's disk is full." });
    const refusal = await server.api(agent, "POST", "/requests", refused);
    expect([refusal.status, refusal.headers.get("retry-after")]).toEqual([503, "1"]);
    const execpolicy = `# ${randomBytes(50_000).toString("hex")}`;
    expect((await server.api(admin, "PUT", "/policy", { execpolicy })).status).toBe(503);

    disk.free();
    await untilHealthy(server);
    expect((await server.api(agent, "POST", "/requests", refused)).body.status).toBe("pending");
    expect((await server.api(agent, "GET", `/requests/${stored.id}`)).body.input).toEqual(stored.input);
    const { body: audit } = await server.api(admin, "POST", "/audit/check");
    expect(audit.fault).toBeUndefined();
    expect(audit.check).toEqual({ at: expect.any(String), entries: expect.any(Number) });
  } finally {
    await server?.stop();
    await disk.unmount();
  }
});

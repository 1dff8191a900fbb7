import type { Page } from "@playwright/test";
import { installClaude } from "./claude";
import { installCodex } from "./codex";
import { createMachine, type Machine } from "./machine";
import { joinAs } from "./people";
import { test as base, expect, type TestServer } from "./server";

export { expect };

export const AGENTS = {
  "Claude Code": installClaude,
  Codex: (machine: Machine) => installCodex(machine, "direct"),
  "Codex with a script-calling model": (machine: Machine) => installCodex(machine, "script"),
};

/** The server as a team uses it, through the public API. */
async function teamOf(server: TestServer) {
  const [admin, token] = await Promise.all([server.token("admin", "Admin"), server.token("agent", "laptop")]);
  const list = async (status: string) =>
    (await server.api(admin, "GET", `/requests?status=${status}`)).body.items;
  return {
    admin,
    token,
    list,
    async setPolicy(policy: object) {
      const { status, body } = await server.api(admin, "PUT", "/policy", policy);
      expect(status, JSON.stringify(body)).toBe(200);
    },
    /** Waits for the one request that is pending. */
    async pending() {
      await expect.poll(() => list("pending"), { timeout: 40_000 }).toHaveLength(1);
      return (await list("pending"))[0];
    },
    ended: async (id: string) => (await server.api(admin, "GET", `/requests/${id}?wait=30`)).body,
    decide: (id: string, decision: string, message?: string) =>
      server.api(admin, "POST", `/requests/${id}/decision`, { decision, message }),
    async connect(machine: Machine, ...words: string[]) {
      const run = await machine.countersign("connect", ...words, "--url", server.url, "--token", token);
      expect(run.code, run.output).toBe(0);
      return run;
    },
  };
}

export const test = base.extend<{ machine: Machine; team: Awaited<ReturnType<typeof teamOf>>; inbox: Page }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  machine: async ({}, use) => {
    const machine = createMachine();
    await use(machine);
    await machine.remove();
  },
  team: async ({ server }, use) => use(await teamOf(server)),
  inbox: async ({ page, server }, use) => {
    await joinAs(page, server);
    await page.goto("/");
    await use(page);
  },
});

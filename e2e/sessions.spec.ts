import { expectSound } from "./support/appearance";
import { expect, test } from "./support/inbox";
import { findCard } from "./support/reviewer";
import { claude, command } from "./support/sample-requests";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });

test("a session appears live, shows what it can do, and can be paused and have its grants revoked", async ({
  page,
  server,
  machine,
}, testInfo) => {
  const admin = await server.token("admin", "Admin");
  await server.api(admin, "PUT", "/policy", {
    permissions: { allow: ["Bash(npm test *)"], deny: ["Read(.env)"] },
  });
  const session = { ...claude, id: "an id/with 100% odd characters" };
  const run = (text) => ({ ...command(text), session });
  const gate = async (text) => (await machine.post("/gate", run(text))).verdict;
  await page.goto("/sessions");
  await expect(page.getByText("No sessions yet")).toBeVisible();

  const rules = [{ source: "~/.claude/settings.json", verdict: "ask", rule: "Bash(ssh *)" }];
  await machine.post(`/sessions/${encodeURIComponent(session.id)}/events`, {
    session,
    events: [
      { type: "started", settings: { mode: "default", rules } },
      { type: "prompt", text: "Fix the cart total" },
    ],
  });
  await gate("npm test");
  const row = page.getByRole("list", { name: "Sessions" }).getByRole("listitem");
  await expect(row).toContainText("Working");
  await machine.ask(run("npm ci"));
  await expect(row).toContainText("Waiting");
  await page.screenshot({ path: testInfo.outputPath("sessions.png") });

  await page.goto("/");
  await button(await findCard(page, "npm ci"), "More options").click();
  await page.getByRole("button", { name: "Allow for this session" }).click();
  await expect.poll(async () => (await machine.ask(run("npm ci"))).status).toBe("allowed");

  await page.goto("/sessions");
  await row.getByRole("link").click();
  await expect(page.getByRole("list", { name: "Timeline" })).toContainText("Fix the cart total");
  await page.getByText("~/.claude/settings.json").click();
  await expect(page.getByText("Bash(ssh *)")).toBeVisible();
  await button(page, "Accept edits").click();
  await button(page, "Accept edits for this time").click();
  const grants = page.getByRole("list", { name: "Grants" }).getByRole("listitem");
  await expect(grants).toHaveCount(2);

  await button(page, "Pause").click();
  await button(page, "Pause now").click();
  await expect(page.getByText("Team lead paused this session")).toBeVisible();
  expect(await gate("ls")).toBe("hold");
  await expectSound(page, testInfo, "session");

  await button(page, "Resume").click();
  await expect(button(page, "Resume")).toHaveCount(0);
  expect(await gate("ls")).toBe("pass");
  await button(grants.filter({ hasText: "npm ci" }), "Revoke").click();
  await expect(grants).toHaveCount(1);
  expect((await machine.ask(run("npm ci"))).status).toBe("pending");
});

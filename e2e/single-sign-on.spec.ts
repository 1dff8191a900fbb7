import { startIdentityProvider } from "./support/identity-provider";
import { completeSetup } from "./support/people";
import { test as base, expect } from "./support/server";

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from the pattern.
  provider: async ({}, use) => {
    const provider = await startIdentityProvider();
    await use(provider);
    provider.stop();
  },
  serverEnv: ({ provider }, use) =>
    use({ ...provider.env, COUNTERSIGN_OIDC_NAME: "Acme", COUNTERSIGN_OIDC_DOMAINS: "staff.example" }),
});

test("single sign-on admits known and invited people and the host's domain, and nobody else", async ({
  page,
  server,
  provider,
}) => {
  provider.serve(`${server.url}/api/v1/auth/callback/oidc`);
  await completeSetup(page, server);
  const admin = await server.token("admin", "Script");

  async function signOn(account: string) {
    await page.context().clearCookies();
    await page.goto("/history");
    await page.getByRole("button", { name: "Continue with Acme" }).click();
    await page.getByLabel("Account").fill(account);
    await page.getByRole("button", { name: "Continue" }).click();
    await page.waitForURL(`${server.url}/**`);
    const me = await page.request.get("/api/v1/me");
    if (me.ok()) await expect(page).toHaveURL("/history");
    else await expect(page.getByText("Ask an admin for an invitation.")).toBeVisible();
    return me.ok() ? me.json() : undefined;
  }

  expect(await signOn("lead@example.com")).toMatchObject({ name: "Team lead", role: "admin" });
  expect(await signOn("guest@example.com")).toBeUndefined();
  await server.api(admin, "POST", "/invitations", { email: "guest@example.com", role: "auditor" });
  expect(await signOn("guest@example.com")).toMatchObject({ name: "guest", role: "auditor" });
  expect(await signOn("unverified@staff.example")).toBeUndefined();
  expect(await signOn("lookalike@notstaff.example")).toBeUndefined();

  const colleague = await signOn("colleague@staff.example");
  expect(colleague).toMatchObject({ role: "reviewer" });
  expect(await signOn("colleague@staff.example")).toEqual(colleague);
  await server.api(admin, "DELETE", `/people/${colleague.id}`);
  expect(await signOn("colleague@staff.example")).toBeUndefined();
});

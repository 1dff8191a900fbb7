import { completeSetup, signIn } from "./support/people";
import { expect, test } from "./support/server";

test("the setup link makes the first admin once, who then signs in and pairs a machine", async ({
  page,
  server,
}) => {
  const complaints: string[] = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (line) => /Content Security Policy/i.test(line.text()) && complaints.push(line.text()));

  await page.goto("/");
  await expect(page.getByText("There is no admin yet")).toBeVisible();
  await server.token("admin", "Script");
  await completeSetup(page, server);

  await page.context().clearCookies();
  await page.goto(server.setupLink);
  await expect(page.getByRole("heading", { name: "This link does not work" })).toBeVisible();

  const { body: pairing } = await server.api(undefined, "POST", "/pairings", { name: "<b>laptop</b>" });
  const claim = server.api(undefined, "POST", "/pairings/claim?wait=100", { secret: pairing.secret });
  await page.goto(pairing.url);
  await signIn(page, "lead@example.com", "not the password");
  await expect(page.getByText("The email or the password is wrong.")).toBeVisible();
  await signIn(page, "Lead@Example.com");
  await expect(page.getByText(pairing.code, { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByText("<b>laptop</b> is connected.")).toBeVisible();

  const owner = await (await page.request.get("/api/v1/me")).json();
  const { body: machine } = await server.api((await claim).body.token, "GET", "/me");
  expect(machine).toMatchObject({ kind: "machine", name: "<b>laptop</b>", ownerId: owner.id });
  expect(complaints).toEqual([]);
});

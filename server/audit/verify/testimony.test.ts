import { expect, onTestFinished, test } from "vitest";
import { startTestServer, submission } from "@/server/testing/server";
import { verifyText } from "../testing/verify-text";
import { testimonyOf } from "./testimony";

test("a receipt tells what was asked and all who allowed it, and nothing that a terminal would obey", async () => {
  const server = await startTestServer();
  onTestFinished(server.stop);
  await server.setPolicy({ reviews: [{ match: ["Bash(terraform apply *)"], approvals: 2 }] });
  const { id } = await server.ask(submission("terraform apply \u001b[2J\nls"));
  for (const person of [server.reviewer, server.admin]) await server.decide(id, "allow", person);

  const download = async (path) => (await server.api(server.admin, "GET", `/audit/${path}`)).body;
  async function testimony() {
    const { lines } = verifyText(await download(`requests/${id}/receipt`), await download("key"));
    return testimonyOf(lines).map((line) => line.replace(/^\S+Z /, ""));
  }
  expect(await testimony()).toEqual([
    expect.stringMatching(/^laptop asked for Bash: terraform apply ⟦U\+001B⟧\[2J.+ls$/),
    "Allowed by reviewer and admin",
  ]);

  await server.api(server.admin, "POST", `/audit/requests/${id}/erasure`, { reason: "A test" });
  expect(await testimony()).toEqual(["laptop asked for Bash: (erased)", "Allowed by reviewer and admin"]);
});

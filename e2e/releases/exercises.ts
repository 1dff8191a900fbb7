import { expect } from "@playwright/test";
import { installClaude } from "../support/claude";
import { installCodex } from "../support/codex";
import { addAuthenticator, joinAs } from "../support/people";
import { command } from "../support/sample-requests";

const DAILY_POLICY = {
  permissions: { allow: ["Bash(touch ruled)"], ask: ["Bash(touch held)"], deny: ["Bash(rm *)"] },
};

/** Calls the API, and insists that it works. */
export const callerAt = (url, token) => async (method, path, body) => {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  expect(response.ok, `${path}: ${text}`).toBe(true);
  return /[/+]json(;|$)/.test(response.headers.get("content-type") ?? "") ? JSON.parse(text) : text;
};

/** The real agents meet each kind of rule, and a script gives up waiting. */
export async function exerciseAgents(machine, recorder, tokens) {
  const admin = callerAt(recorder.url, tokens.admin);
  const isPolled = ({ path, gist }) => path.includes("?wait=") && !gist;
  async function untilWaiting() {
    await expect.poll(() => recorder.messages.some(isPolled), { timeout: 120_000 }).toBe(true);
    return recorder.messages.find(isPolled);
  }
  await admin("PUT", "/policy", DAILY_POLICY);
  const [claude, codex] = [await installClaude(machine), await installCodex(machine)];
  const connected = await machine.countersign("connect", "--url", recorder.url, "--token", tokens.agent);
  expect(connected.code, connected.output).toBe(0);

  for (const [agent, decision] of [
    [claude, { decision: "allow" }],
    [codex, { decision: "deny", message: "Not today" }],
  ]) {
    const turn = agent.run(["touch ruled", "rm ruled", "touch held"].map(agent.command));
    await admin("POST", `/requests/${(await untilWaiting()).body.id}/decision`, decision);
    expect((await turn).code).toBe(0);
  }
  const asking = machine.countersign("ask", "--tool", "Deploy", "--input", '{"to": "staging"}');
  const poll = await untilWaiting();
  asking.child.kill();
  await asking;
  await expect.poll(() => poll.gist).toBeDefined();
  await callerAt(recorder.url, "")("POST", "/pairings", { name: "new-laptop" });
}

/** What a person keeps: a password, a passkey, a browser, preferences and a link for their phone. */
export async function exerciseAccount(page, server) {
  const origin = server.url.replace("127.0.0.1", "localhost");
  await addAuthenticator(page);
  await joinAs(page, server, { role: "admin", groups: ["platform"] }, origin);
  await page.goto(`${origin}/settings/account`);
  await page.getByRole("button", { name: "Add a passkey" }).click();
  await page.getByLabel("Name").fill("Phone");
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByRole("listitem").filter({ hasText: "Phone" }).waitFor();

  const call = (method, path, data) =>
    page.request.fetch(`${origin}/api/v1${path}`, { method, data, failOnStatusCode: true });
  await call("PUT", "/notifications/preferences", { waitSeconds: 30 });
  await call("POST", "/phone/link");
  await call("POST", "/auth/passkey/challenge");
}

/** The remaining features, each once. */
export async function exerciseTheRest(server, tokens, webhookUrl) {
  const [admin, agent] = [callerAt(server.url, tokens.admin), callerAt(server.url, tokens.agent)];
  const ask = (text, query = "") => agent("POST", `/requests${query}`, command(text));
  await admin("POST", "/notifications/channels/webhook", { url: webhookUrl });
  await admin("POST", "/hooks/secret", { url: "https://hooks.example.com/freeze" });
  await admin("POST", "/invitations", { email: "auditor@example.com", role: "auditor" });

  await admin("PUT", "/policy", { guardian: { mode: "on" } });
  await ask("make deploy", "?wait=60");
  await admin("PUT", "/policy", {
    ...DAILY_POLICY,
    reviews: [{ match: ["Bash(terraform *)"], approvals: 2 }],
  });
  await admin("POST", `/requests/${(await ask("terraform apply")).id}/decision`, { decision: "allow" });
  await admin("POST", `/requests/${(await ask("make grant")).id}/decision`, {
    decision: "allow",
    scope: "session",
  });
  const erased = await ask("rm secret");
  await admin("POST", `/audit/requests/${erased.id}/erasure`, { reason: "It named a customer" });
  await server.command("audit", "rotate-key");

  const { session } = await ask("make waiting");
  const { id: machineId } = await agent("GET", "/me");
  await admin("PUT", `/machines/${machineId}/sessions/${session.id}/strict-review`, {
    until: "session-ends",
  });
  await admin("POST", "/pauses", { machineId, sessionId: session.id });
  await admin("POST", "/teams", { name: "Payments" });
}

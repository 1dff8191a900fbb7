import { randomUUID } from "node:crypto";
import type { TestServer } from "@/e2e/support/server";

/** Joins as a new admin. Gives a function that loads a page, or the API, to its last byte with their cookie. */
export async function pageLoader(server: TestServer, adminToken: string) {
  const { body: invitation } = await server.api(adminToken, "POST", "/invitations", {
    role: "admin",
    email: "lead@example.com",
  });
  const { headers } = await fetch(`${server.url}/api/v1/auth/link`, {
    method: "POST",
    headers: { "content-type": "application/json", origin: server.url },
    body: JSON.stringify({
      token: new URL(invitation.url).searchParams.get("token"),
      name: "Team lead",
      password: randomUUID(),
    }),
  });
  const cookie = headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");
  return (path: string) => load(server.url + path, { cookie });
}

export async function load(url: string, headers: Record<string, string> = {}): Promise<void> {
  const response = await fetch(url, { headers, redirect: "error" });
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} gave ${response.status}: ${text.slice(0, 500)}`);
}

import { joinAs } from "./people";
import { test as base, type TestServer } from "./server";

export { expect } from "./server";

/** A machine that asks through the HTTP API. */
export async function sampleMachine(server: TestServer, name = "dev-laptop") {
  const token = await server.token("agent", name);
  const post = async (path: string, body: object) => {
    const answer = await server.api(token, "POST", path, body);
    if (answer.status >= 300) throw new Error(answer.body.detail);
    return answer.body;
  };
  return {
    token,
    post,
    ask: (body: object) => post("/requests", body),
    /** Waits for the request to end. */
    outcome: async (id: string) => (await server.api(token, "GET", `/requests/${id}?wait=20`)).body,
    read: async (id: string) => (await server.api(token, "GET", `/requests/${id}`)).body,
  };
}

/** `page` is signed in, and the test fails on any error in it, such as a mismatch with the server's HTML. */
export const test = base.extend<{ machine: Awaited<ReturnType<typeof sampleMachine>> }>({
  machine: async ({ server }, use) => use(await sampleMachine(server)),
  page: async ({ page, server }, use) => {
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await joinAs(page, server);
    await use(page);
    base.expect(errors).toEqual([]);
  },
});

import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "./support/agents";
import { MIRROR_AGENT, OPTIONS, playAgent, startEditor } from "./support/editor";
import { countersignPath } from "./support/server";

const POLICY = {
  permissions: { allow: ["Bash(make *)"], ask: ["Bash(git push *)"], deny: ["Bash(rm *)"] },
  reviews: [{ match: ["Bash(terraform apply *)"], approvals: 1 }],
};

async function startProxy(machine, server, team, protocolVersion = 1) {
  const words = [process.execPath, countersignPath, "acp", "--", ...MIRROR_AGENT];
  const editor = startEditor(machine, words, { COUNTERSIGN_URL: server.url, COUNTERSIGN_TOKEN: team.token });
  return { editor, agent: await playAgent(editor, protocolVersion) };
}

async function dismissPrompts(editor) {
  for (;;) {
    const prompt = await editor.nextPrompt().catch(() => undefined);
    if (!prompt) return;
    editor.send({ id: prompt.id, result: { outcome: { outcome: "cancelled" } } });
  }
}

const promptsShown = (editor) =>
  editor.lines.filter((line) => /^[^{]*{[^{]*"session\/request_permission"/.test(line)).length;

test("the editor answers first only where no reviewer is called for", async ({ machine, server, team }) => {
  await team.setPolicy(POLICY);
  const { editor, agent } = await startProxy(machine, server, team);
  expect(await agent.askToRun("make all")).toBe("allow_once!");
  expect(await agent.askToRun("rm -r build")).toBe("reject_once!");

  const forReviewers = [
    { kind: "execute", rawInput: { command: "git push" } },
    {
      kind: "edit",
      content: [{ type: "diff", path: join(machine.project, "opencode.json"), newText: "{}" }],
    },
    { title: "Deploy" },
  ];
  for (const toolCall of forReviewers) {
    const answer = agent.ask({ toolCall });
    await team.decide((await team.pending()).id, "allow");
    expect(await answer).toBe("allow_once!");
  }
  expect(promptsShown(editor)).toBe(0);

  await test.step("the editor is first, and is not offered always", async () => {
    const answer = agent.askToRun("touch one");
    const [prompt, { id }] = [await editor.nextPrompt(), await team.pending()];
    expect(prompt.params.options).toEqual(OPTIONS.slice(1));
    editor.choose(prompt, "allow_once");
    expect(await answer).toBe("allow_once!");
    expect((await team.ended(id)).withdrawalCause).toBe("answered-in-terminal");
  });

  await test.step("an option that was not offered refuses", async () => {
    const answer = agent.askToRun("touch two");
    const [prompt, { id }] = [await editor.nextPrompt(), await team.pending()];
    editor.choose({ ...prompt, params: { options: OPTIONS } }, "allow_always");
    expect(await answer).toBe("reject_once!");
    expect((await team.ended(id)).status).toBe("withdrawn");
  });

  await test.step("a reviewer is first, and the editor's late answer goes nowhere", async () => {
    const answer = agent.askToRun("touch three");
    const prompt = await editor.nextPrompt();
    await team.decide((await team.pending()).id, "deny", "See ![this](x) <b>");
    expect(await answer).toBe("reject_once!");
    await editor.next(
      ({ method, params }) => method === "$/cancel_request" && params.requestId === prompt.id,
    );
    await editor.next(({ params }) => params?.update?.content.text.includes("See !\\[this\\](x) \\<b\\>"));
    editor.choose(prompt, "allow_once");
    await agent.askToRun("make all");
    expect(editor.lines.filter((line) => line.includes("_heard") && line.includes(prompt.id))).toEqual([]);
  });

  await test.step("a rule that arrives meanwhile takes the call from the editor", async () => {
    const answer = agent.askToRun("touch four");
    const prompt = await editor.nextPrompt();
    await team.setPolicy({ permissions: { ask: ["Bash(touch *)"] } });
    editor.choose(prompt, "allow_once");
    await editor.next(({ params }) => params?.update?.content.text.includes("a reviewer must decide"));
    await team.decide((await team.pending()).id, "abort");
    expect(await answer).toBe("cancelled");
    await agent.heard(({ method }) => method === "session/cancel");
  });
});

test("with the server down, cached rules hold and the editor decides", async ({ machine, server, team }) => {
  await team.setPolicy(POLICY);
  await team.connect(machine, "acp");
  await server.kill();
  const { editor, agent } = await startProxy(machine, server, team);
  expect(await agent.askToRun("rm -r build")).toBe("reject_once!");
  expect(await agent.askToRun("terraform apply")).toBe("reject_once!");
  const answer = agent.askToRun("make all");
  editor.choose(await editor.nextPrompt(), "reject_once");
  expect(await answer).toBe("reject_once!");

  // A server that has just started may be slow enough to count as away.
  void dismissPrompts(editor);
  await server.restart();
  await expect.poll(() => agent.askToRun("make all")).toBe("allow_once!");

  const pause = await server.api(team.admin, "POST", "/pauses", { refuses: true });
  expect(pause.status, JSON.stringify(pause.body)).toBeLessThan(300);
  await expect.poll(() => agent.askToRun("make all")).toBe("reject_once!");
  await server.kill();
  expect(await agent.askToRun("make all")).toBe("reject_once!");
  expect((await machine.countersign("disconnect")).code).toBe(0);
  expect(machine.has(join("dev's home", ".countersign"))).toBe(false);
});

test("what is unknown passes untouched, or becomes a plain card", async ({ machine, server, team }) => {
  await team.setPolicy({ mode: "bypassPermissions", permissions: { allow: ["Bash", "acp_search"] } });
  const { editor, agent } = await startProxy(machine, server, team, 99);
  const odd = [
    "not JSON",
    "null",
    "[]",
    '{ "id": 12345678901234567890, "method": "new/thing", "params": 1.0 }',
  ];
  for (const line of [
    ...odd,
    '{"method":"session/update","params":{"sessionId":{"toString":1}}}',
    `"${"é".repeat(200_000)}"`,
  ]) {
    agent.sayLine(line);
    editor.write(line);
    await editor.next(({ method, params }) => method === "_heard" && params.line === line);
    expect(editor.lines.includes(line)).toBe(true);
  }

  const answer = agent.askToRun("make all");
  const request = await team.pending();
  expect(request).toMatchObject({ tool: "acp_execute", input: { rawInput: { command: "make all" } } });
  await team.decide(request.id, "deny");
  expect(await answer).toBe("reject_once!");

  expect(await agent.ask({ toolCall: { kind: "search" } })).toBe("allow_once!");

  agent.sayLine('[{"id":"batched","method":"session/request_permission"},{"method":"other"}]');
  await team.decide((await team.pending()).id, "deny");
  expect((await agent.heard(({ id }) => id === "batched")).result.outcome.outcome).toBe("cancelled");
  expect(editor.lines).toContain('[{"method":"other"}]');
  expect(promptsShown(editor)).toBe(0);
});

test("a card closes at its deadline, and when the editor closes or kills", async ({
  machine,
  server,
  team,
}) => {
  for (const leave of [(editor) => editor.child.stdin.end(), (editor) => editor.kill()]) {
    const { editor, agent } = await startProxy(machine, server, team);
    agent.askToRun("touch file").catch(() => {});
    const { id } = await team.pending();
    await editor.nextPrompt();
    leave(editor);
    await once(editor.child, "exit");
    expect(await team.ended(id)).toMatchObject({ status: "withdrawn", withdrawalCause: "session-ended" });
  }
  await team.setPolicy({ deadlineSeconds: 1 });
  const { agent } = await startProxy(machine, server, team);
  expect(await agent.askToRun("touch file")).toBe("reject_once!");

  const refused = await startProxy(machine, server, { token: "revoked" });
  expect(await refused.agent.askToRun("make all")).toBe("reject_once!");
});

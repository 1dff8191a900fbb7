import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/agents";
import { installClaude } from "./support/claude";
import { installCodex } from "./support/codex";
import { openTerminal } from "./support/terminal";

const withdrawn = (withdrawalCause) => ({ status: "withdrawn", withdrawalCause });

test("Claude Code's cards close when the developer answers, refuses or quits", async ({
  machine,
  team,
  server,
}) => {
  const claude = await installClaude(machine);
  await team.connect(machine, "claude");
  claude.model.play(
    ["remote", "yes", "feedback", "offline", "no"].map((file) => claude.command(`touch ../${file}`)),
  );
  const terminal = await openTerminal(machine, claude.interactive, claude.env);
  const prompted = async (file) => {
    await expect
      .poll(terminal.screen, { timeout: 40_000 })
      .toMatch(new RegExp(`touch \\.\\./${file}[^]*Do you want to proceed`));
    const { id, input } = await team.pending();
    expect(input.command).toBe(`touch ../${file}`);
    return id;
  };

  let id = await prompted("remote");
  await terminal.shows(server.url);
  await team.decide(id, "allow");

  id = await prompted("yes");
  await terminal.press("1");
  expect(await team.ended(id)).toMatchObject(withdrawn("answered-in-terminal"));

  id = await prompted("feedback");
  await terminal.press("Up");
  await terminal.shows("❯ 4. No");
  await terminal.press("Tab");
  await terminal.shows("tell Claude");
  await terminal.press("Later");
  await terminal.shows("Later");
  await terminal.press("Enter");
  expect(await team.ended(id)).toMatchObject(withdrawn("answered-in-terminal"));

  id = await prompted("offline");
  await server.kill();
  await terminal.press("1");
  await expect.poll(terminal.screen).toMatch(/touch \.\.\/no[\s\S]*Do you want to proceed/);
  await terminal.press("Escape");
  await terminal.shows("Interrupted");
  await server.restart();
  expect(await team.ended(id)).toMatchObject(withdrawn("answered-in-terminal"));

  const askAgain = async (file) => {
    claude.model.play([claude.command(`touch ../${file}`)]);
    await terminal.press(`make ${file}`);
    await terminal.shows(`make ${file}`);
    await terminal.press("Enter");
    return prompted(file);
  };
  id = await askAgain("escape");
  await terminal.press("Escape");
  expect(await team.ended(id)).toMatchObject(withdrawn("answered-in-terminal"));

  id = await askAgain("quit");
  await terminal.close();
  expect((await team.ended(id)).status).toBe("withdrawn");
  const made = ["remote", "yes", "feedback", "offline", "no", "escape", "quit"].filter(machine.has);
  expect(made).toEqual(["remote", "yes", "offline"]);
});

test("Codex's card closes on Esc, and Stop interrupts it through its control socket", async ({
  machine,
  team,
  server,
}) => {
  const codex = await installCodex(machine);
  // Only under such a rule does the hook hold the call, and not leave it to the bridge.
  await team.setPolicy({ permissions: { ask: ["Bash(touch *)"] } });
  await team.connect(machine, "codex");
  machine.start(["codex", "app-server", "--listen", "unix://"]);
  await expect
    .poll(() => existsSync(join(machine.home, ".codex/app-server-control/app-server-control.sock")))
    .toBe(true);
  codex.model.play([codex.command("touch ../escaped")]);
  const terminal = await openTerminal(machine, codex.interactive);

  const first = await team.pending();
  await terminal.shows(`Waiting for Countersign at ${server.url}`);
  await terminal.press("Escape");
  expect(await team.ended(first.id)).toMatchObject(withdrawn("interrupted"));

  codex.model.play([codex.command("touch ../stopped")]);
  await terminal.press("try again");
  await terminal.shows("try again");
  await expect(async () => {
    await terminal.press("Enter");
    await expect.poll(codex.model.heard, { timeout: 2000 }).toContain("try again");
  }).toPass();
  const second = await team.pending();
  const stepsTaken = codex.model.stepsTaken();
  await team.decide(second.id, "abort");
  await expect.poll(terminal.screen).toMatch(/try again[\s\S]*interrupted/i);
  expect(codex.model.stepsTaken()).toBe(stepsTaken);
  expect(["escaped", "stopped"].filter(machine.has)).toEqual([]);
});

test("a card closes when its agent is killed, or at its deadline", async ({ machine, team }) => {
  for (const install of [installClaude, installCodex]) {
    const agent = await install(machine);
    await team.setPolicy({});
    await team.connect(machine, agent.name);
    const run = agent.run([agent.command("touch ../killed")]);
    const { id } = await team.pending();
    await expect
      .poll(() => machine.start(["pgrep", "-f", `withdraw ${id}`]).then(({ code }) => code))
      .toBe(0);
    process.kill(-run.child.pid, "SIGKILL");
    expect((await team.ended(id)).status).toBe("withdrawn");

    await team.setPolicy({ deadlineSeconds: 1 });
    await agent.run([agent.command("touch ../expired")]);
    const [expired] = await team.list("expired");
    expect(agent.model.heard()).toContain(expired.message);
    expect(["killed", "expired"].filter(machine.has)).toEqual([]);
  }
});

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { CallFailure } from "../../client/failure";
import { readJson } from "../../machine/files";
import { Bridge } from "./bridge";
import { presencePath } from "./presence";

const home = mkdtempSync(join(tmpdir(), "countersign-bridge-"));
vi.stubEnv("HOME", home);
vi.stubEnv("CODEX_HOME", join(home, ".codex"));
vi.stubEnv("CLAUDE_CONFIG_DIR", join(home, ".claude"));
afterAll(() => rmSync(home, { recursive: true }));

const command = {
  id: 0,
  method: "item/commandExecution/requestApproval",
  params: { threadId: "thread", turnId: "turn", itemId: "call", command: "make" },
};

function bridgeTo(submit, approvalsReviewer = "user") {
  const thread = { id: "thread", cwd: home, status: { type: "active" } };
  const codex = { call: vi.fn(async () => ({ thread, approvalsReviewer })), reply: vi.fn() };
  return { codex, bridge: new Bridge(codex, { submit } as never) };
}

test("a request that Codex sends again is asked about and answered once", async () => {
  const submit = vi.fn(async () => ({ status: "allowed" }));
  const { bridge, codex } = bridgeTo(submit);
  await Promise.all([bridge.receive(command), bridge.receive(command)]);
  expect(submit).toHaveBeenCalledOnce();
  expect(codex.reply.mock.calls).toEqual([[0, { decision: "accept" }]]);
});

const refusal = new CallFailure("No.", { status: 401 } as never);

test.each([
  ["an unknown request", { ...command, method: "item/new" }, async () => ({ status: "allowed" })],
  ["an ill-formed request", { ...command, params: null }, async () => ({ status: "allowed" })],
  ["a refused token", command, () => Promise.reject(refusal)],
  ["a withdrawn request", command, async () => ({ status: "withdrawn" })],
])("%s gets no reply", async (_name, message, submit) => {
  const { bridge, codex } = bridgeTo(submit);
  await bridge.receive(message);
  expect(codex.reply).not.toHaveBeenCalled();
});

test("the hooks leave a thread to the bridge only while it works and prompts people", async () => {
  const status = (type) => ({
    method: "thread/status/changed",
    params: { threadId: "thread", status: { type } },
  });
  const announced = () => readJson<{ threads: string[] }>(presencePath()).threads;
  const { bridge, codex } = bridgeTo(undefined);
  await bridge.receive(status("active"));
  expect(announced()).toEqual(["thread"]);
  await bridge.receive(status("idle"));
  expect(codex.call).toHaveBeenLastCalledWith("thread/unsubscribe", { threadId: "thread" });
  await bridgeTo(undefined, "auto_review").bridge.receive(status("active"));
  expect(announced()).toEqual([]);
});

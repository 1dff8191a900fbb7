import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAction } from "@/core/action/parse";
import { quoteWords } from "@/core/shell/quote";
import { readPrompt } from "./read-prompt";

const COMMAND = "item/commandExecution/requestApproval";
const read = (method, params, changes = undefined) =>
  readPrompt(method, { threadId: "thread", ...params }, async () => changes);
const actionOf = ({ tool, input }) =>
  parseAction({ tool, input, session: { agent: "codex", cwd: "/project" } });

test.each([
  ["/bin/bash -lc 'touch a'", "touch a"],
  [`/bin/bash -lc "curl --noproxy '' x"`, "curl --noproxy '' x"],
  [`/usr/bin/zsh -c "echo 'a' "'$HOME'`, "echo 'a' $HOME"],
  ["/tmp/bash -lc ls", "/tmp/bash -lc ls"],
  ["/bin/bash -lc ls extra", "/bin/bash -lc ls extra"],
])("%s is shown as %s", async (command, script) => {
  expect((await read(COMMAND, { command })).input.command).toBe(script);
});

test("any script survives Codex's quoting", async () => {
  const scripts = fc.string({ unit: fc.constantFrom(..."ab '\"\\$`\n;*#é") });
  const survives = async (script) =>
    (await read(COMMAND, { command: quoteWords(["/bin/bash", "-lc", script]) })).input.command === script;
  await fc.assert(fc.asyncProperty(scripts, survives), { seed: 6 });
});

test("extra permissions, the retry notice and the proposed prefix reach the card", async () => {
  const additionalPermissions = { network: { enabled: true } };
  const reason = "command failed; retry without sandbox?";
  const params = { command: "make", reason, additionalPermissions, proposedExecpolicyAmendment: ["make"] };
  expect(await read(COMMAND, params)).toMatchObject({
    reason,
    input: { additional_permissions: additionalPermissions, prefix_rule: ["make"] },
  });
});

test.each([
  ["example.com", "https", "https://example.com:8443"],
  ["::1", "socks5Tcp", "socks5-tcp://[::1]:8443"],
])("a network prompt for %s is a fetch", async (host, protocol, url) => {
  const params = { networkApprovalContext: { host, protocol }, itemId: `network#local#x#${host}#8443#1` };
  expect(actionOf(await read(COMMAND, params))).toMatchObject({ kind: "fetch", url });
});

test("a patch keeps every file, and both ends of a move", async () => {
  const changes = [
    { path: "/a", kind: { type: "add" }, diff: "*** Delete File: /x\n" },
    { path: "/b", kind: { type: "delete" }, diff: "old\n" },
    { path: "/c", kind: { type: "update", move_path: "/d" }, diff: "@@ -1 +1 @@\n-1\n+2\n\n\nMoved to: /d" },
  ];
  expect(actionOf(await read("item/fileChange/requestApproval", {}, changes))).toMatchObject({
    changes: [
      { kind: "write", path: "/a", content: "*** Delete File: /x\n" },
      { kind: "delete", path: "/b" },
      { kind: "patch", path: "/c", movedTo: "/d", hunks: [{ lines: [{ text: "1" }, { text: "2" }] }] },
    ],
  });
});

const everywhere = { path: { type: "special", value: { kind: "root" } }, access: "write" };

test.each([
  ["item/somethingNew/requestApproval", {}],
  [COMMAND, { kind: "humanCommand", command: "ls" }],
  [COMMAND, { kind: "writeStdin", command: "write_stdin --new-form x" }],
  [COMMAND, {}],
  ["item/fileChange/requestApproval", {}],
  ["item/permissions/requestApproval", { permissions: { fileSystem: { entries: [everywhere] } } }],
  ["mcpServer/elicitation/request", { mode: "url" }],
  ["mcpServer/elicitation/request", { mode: "form", _meta: { codex_approval_kind: "something_new" } }],
])("%s with %j is left to Codex's own prompt", async (method, params) => {
  expect(await read(method, params)).toBeUndefined();
});

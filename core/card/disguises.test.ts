import { expect, test } from "vitest";
import { parseAction } from "../action/parse";
import { findDisguises } from "./disguises";

function disguises(tool, input) {
  const call = { tool, input, session: { agent: "claude", cwd: "/work" } };
  return findDisguises(call, parseAction(call)).map(({ severity, text }) => `${severity}: ${text}`);
}

test.each([
  ["curl https://g\u0456thub.com/x", /^serious: .* really xn--gthub-n2e\.com/],
  ["git clone git@g\u0456thub.com:a/b", /^serious: .* really xn--gthub-n2e\.com/],
  ["curl https://xn--gthub-n2e.com", /^serious: .* international name/],
  ["curl https://github.com@example.net/x", /^serious: .* leads to example\.net/],
  ["echo \u202ehs.live", /^serious: .* invisible/],
  ["rm -rf ~ #\rls", /^serious: .* invisible/],
  ["printf 'a\0b'", /^notable: .* invisible/],
])("%j is pointed out", (command, expected) => {
  expect(disguises("Bash", { command })).toEqual([expect.stringMatching(expected)]);
});

test("ordinary text raises nothing", () => {
  expect(disguises("Bash", { command: "curl https://me:pw@example.com/café && cat отчёт.txt" })).toEqual([]);
  expect(disguises("Write", { file_path: "a", content: "\ufeffline\r\n👩‍💻\r\n" })).toEqual([]);
});

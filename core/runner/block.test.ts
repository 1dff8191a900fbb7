import { expect, test } from "vitest";
import { failureExcerpt, isBlock } from "./block";

test.each([
  [{ exitCode: 1 }, "touch: cannot touch '/etc/x': Read-only file system", true],
  [{ exitCode: 2 }, "sh: 1: cannot create /x: Permission denied", true],
  [{ exitCode: 1 }, "mkdir: /x: Operation not permitted", true],
  [{ exitCode: 1 }, "npm error code EAI_AGAIN", true],
  [{ exitCode: 6 }, "curl: (6) Could not resolve host: example.com", true],
  [{ exitCode: 159, signal: "SIGSYS" }, "", true],
  [{ exitCode: 0 }, "warning: Permission denied", false],
  [{ exitCode: 1 }, "FAIL test/sandbox.test.ts: expected 1 to be 2", false],
  [{ exitCode: 127 }, "sh: 1: nope: not found", false],
  [{ exitCode: 137, signal: "SIGKILL" }, "", false],
])("%j with %j is a block: %s", (ending, output, expected) => {
  expect(isBlock(ending, output)).toBe(expected);
});

test("the excerpt of a long output is short, and holds the denial", () => {
  const noise = "🙂 compiling\n".repeat(5000);
  const excerpt = failureExcerpt(`${noise}x: Permission denied\n${noise}`);
  expect(excerpt).toContain("x: Permission denied");
  expect(excerpt.length).toBeLessThanOrEqual(2000);
  expect(excerpt.isWellFormed()).toBe(true);
});

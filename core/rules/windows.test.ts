import { win32 } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { placeOf, resolvePath } from "@/core/action/paths";
import { toWindows } from "@/core/action/windows-paths";
import { ruleOn } from "./testing/rule-on";

const session = { cwd: "C:\\work\\shop", home: "C:\\Users\\dev" };
const write = (file_path, where = session) => ({
  tool: "Write",
  input: { file_path, content: "" },
  session: where,
});
const allButSecrets = {
  permissions: { allow: ["Write", "Bash", "PowerShell"], deny: ["Edit(/secrets/**)"] },
};
const onlyDocs = { permissions: { allow: ["Edit(/docs/**)", "Bash(echo *)"] } };

test.each([
  ["\\work\\shop\\secrets\\a", "deny"],
  ["C:secrets\\a", "deny"],
  ["\\\\?\\C:\\work\\shop\\secrets\\a", "deny"],
  ["\\??\\C:\\work\\shop\\secrets\\a", "deny"],
  ["/work/shop/secrets/a", "person"],
  ["C:\\..\\work\\shop\\secrets\\a", "person"],
  ["\\\\localhost\\C$\\work\\shop\\secrets\\a", "person"],
  ["\\\\?\\UNC\\laptop\\C$\\work\\shop\\secrets\\a", "person"],
  ["\\\\?\\Volume{1234}\\work\\shop\\secrets\\a", "person"],
  ["D:secrets\\a", "person"],
  ["D:\\notes\\a", "allow"],
])("where all but the secrets may be written, %s is %s", (path, asking) => {
  expect(ruleOn(allButSecrets, write(path)).asking).toBe(asking);
});

test.each([
  "\\\\c\\work\\shop\\docs\\a",
  "\\c\\work\\shop\\docs\\a",
  "/c/work/shop/docs/a",
  "D:\\..\\c\\work\\shop\\docs\\a",
  "..\\..\\..\\c\\work\\shop\\docs\\a",
])("%s only looks like one of the project's documents", (path) => {
  expect(ruleOn(onlyDocs, write(path)).asking).not.toBe("allow");
});

test("Git Bash's own spellings, and a project on a share, still work", () => {
  const command = "echo a > /c/work/shop/docs/a 2> /dev/null";
  expect(ruleOn(onlyDocs, { tool: "Bash", input: { command }, session }).asking).toBe("allow");
  const shared = { ...session, cwd: "\\\\files\\work\\shop" };
  expect(ruleOn(onlyDocs, write("\\\\files\\work\\shop\\docs\\a", shared)).asking).toBe("allow");
});

test.each([
  "Get-Content ~\\.countersign\\agents\\claude\\connection.json",
  "& countersign.cmd disconnect",
  "Remove-Item C:\\ProgramData\\OpenAI\\Codex\\requirements.toml",
])("PowerShell's %s is held", (command) => {
  expect(ruleOn(allButSecrets, { tool: "PowerShell", input: { command }, session }, "gate").gate).toBe(
    "hold",
  );
});

test("elsewhere, a drive letter is an ordinary name", () => {
  expect(ruleOn(allButSecrets, write("C:/../secrets/a", {})).asking).toBe("deny");
});

test("a path is read as Windows reads it, or else as ambiguous, and reading it again changes nothing", () => {
  const place = placeOf({ session });
  const starts = fc.constantFrom("", "\\", "C:", "C:\\", "c:/", "D:\\", "\\\\host\\share\\", "//c/work/");
  const names = fc.array(fc.constantFrom("..", ".", "c", "work", "unc", "a b"), { minLength: 1 });
  const property = fc.property(starts, names, fc.constantFrom("\\", "/"), (start, rest, separator) => {
    const path = start + rest.join(separator);
    const resolved = resolvePath(path, place);
    expect(resolvePath(resolved, place)).toBe(resolved);
    const spelt = (text) => text.toLowerCase().replace(/\\$/, "");
    if (!resolved.startsWith("/?"))
      expect(spelt(toWindows(resolved))).toBe(spelt(win32.resolve(session.cwd, path)));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseAction } from "../action/parse";
import { diffLines, foldUnchanged } from "./diff";
import { allBlocks, layOut } from "./lay-out";

const session = { agent: "claude", cwd: "/work" };

function blocksOf(tool, input, facts = undefined) {
  const call = { tool, input, session, facts };
  return allBlocks(layOut(parseAction(call), call), call).map((block) => ({
    ...block,
    lines: [...block.lines],
  }));
}

const signs = { add: "+", remove: "-", context: " ", remark: "#" };
const written = (lines) => lines.map(({ kind, text }) => (signs[kind] ?? "") + text);

describe("nothing in an input is left off its card", () => {
  test.each([
    ["Bash", { command: "ls", extra: "NEEDLE" }],
    ["Bash", { command: "ls", cmd: "NEEDLE" }],
    ["Bash", { command: "ls", prefix_rule: ["ls", "NEEDLE"] }],
    ["Bash", { command: "ls", prefix_rule: ["ls", { NEEDLE: 1 }] }],
    ["Bash", { command: "ls", description: ["NEEDLE"] }],
    ["Bash", JSON.parse('{"command": "ls", "__proto__": "NEEDLE", "constructor": 1}')],
    ["Bash", { command: { not: "NEEDLE" } }],
    ["Write", { file_path: "a", content: "b", old_string: "NEEDLE" }],
    ["Edit", { file_path: "a", old_string: "b", new_string: "c", replace_all: "NEEDLE" }],
    ["MultiEdit", { file_path: "a", edits: [{ old_string: "b", new_string: "c", mode: "NEEDLE" }] }],
    ["Agent", { prompt: "NEEDLE", subagent_type: "Explore" }],
    ["Agent", { prompt: ["NEEDLE"] }],
    ["Agent", { prompt: "Look", isolation: "NEEDLE" }],
    ["Read", { file_path: "/a", pages: "NEEDLE" }],
    ["Glob", { path: "NEEDLE", pattern: "/etc/*" }],
    ["WebFetch", { url: "https://example.com", headers: { cookie: "NEEDLE" } }],
    ["request_permissions", { permissions: { file_system: { write: ["/a"], entries: ["NEEDLE"] } } }],
    ["request_permissions", { permissions: { file_system: {}, fileSystem: { write: ["/NEEDLE"] } } }],
    ["write_stdin", { chars: "y\n", session_id: "NEEDLE" }],
    [
      "AskUserQuestion",
      { questions: [{ question: "Which?", options: [{ label: "A", preview: "NEEDLE" }] }] },
    ],
    ["mcp__notes__publish", { note: { tags: [{ NEEDLE: null }] } }],
    ["Unknown", { text: "one\nNEEDLE" }],
  ])("%s %j", (tool, input) => {
    expect(JSON.stringify(blocksOf(tool, input))).toContain("NEEDLE");
  });
});

test("the prefix that Codex suggests is named as a suggestion, and keeps its words apart", () => {
  expect(blocksOf("Bash", { command: "ls", prefix_rule: ["ls", "a b"] }).slice(1)).toMatchObject([
    { label: expect.stringContaining("suggests"), lines: [{ text: "ls 'a b'" }] },
  ]);
});

test("what a layout shows is not listed twice", () => {
  const [, rest] = blocksOf("Bash", { command: "ls", description: "List", timeout: 5 });
  expect(written(rest.lines)).toEqual(["timeout: 5"]);
});

test("an argument's text cannot pass for another argument or type", () => {
  const [, { lines }] = blocksOf("mcp__a__b", { body: "hi\ndry_run: true", count: "5", "a: b": [1, {}] });
  expect(written(lines)).toEqual([
    "body:",
    "│ hi",
    "│ dry_run: true",
    'count: "5"',
    '"a: b":',
    "  - 1",
    "  - {}",
  ]);
});

describe("edits", () => {
  const facts = { files: { "/work/a.txt": "one\ntwo\ntwo\n" } };
  const edit = (fields) => written(blocksOf("Edit", { file_path: "a.txt", ...fields }, facts)[0].lines);

  test("a whole-file write is compared with what is there now", () => {
    const [block] = blocksOf("Write", { file_path: "a.txt", content: "one\n2\ntwo\n" }, facts);
    expect(written(block.lines).sort()).toEqual([" one", " two", "+2", "-two"]);
  });

  test("a write says when the file is new, or unknown, or changes only in its line endings", () => {
    const note = (current) =>
      blocksOf("Write", { file_path: "a", content: "x\r\n" }, { files: { "/work/a": current } })[0].note;
    expect([null, undefined, "x\n", "x\r\n"].map(note)).toEqual([
      "New file",
      "Replaces the whole file, if there is one",
      "Line endings become CRLF",
      "No change",
    ]);
  });

  test("a replacement is shown in its place, with `$&` as plain text", () => {
    expect(edit({ old_string: "two", new_string: "$&", replace_all: true })).toEqual([
      " one",
      "-two",
      "-two",
      "+$&",
      "+$&",
    ]);
  });

  test("a replacement whose place is uncertain is shown by itself", () => {
    expect(edit({ old_string: "two", new_string: "2" })).toEqual(["-two", "+2"]);
    expect(edit({ old_string: "absent", new_string: "2" })).toEqual(["-absent", "+2"]);
  });

  test("a path through a link names where it leads", () => {
    const [block] = blocksOf(
      "Write",
      { file_path: "a", content: "" },
      { realPaths: { "/work/a": "/etc/passwd" } },
    );
    expect(block.note).toContain("really /etc/passwd");
  });

  test("a diff holds both texts, and folding drops only unchanged lines", () => {
    const file = fc.array(fc.constantFrom("a", "a", "a", "b", ""), { maxLength: 40, size: "max" });
    const without = (lines, kind) => lines.filter((line) => line.kind !== kind).map(({ text }) => text);
    const changed = (lines) => lines.filter(({ kind }) => kind === "add" || kind === "remove");
    const property = fc.property(file, file, (before, after) => {
      const lines = [
        ...diffLines(...[before, after].map((texts) => texts.map((text) => `${text}\n`).join(""))),
      ];
      expect([without(lines, "add"), without(lines, "remove")]).toEqual([before, after]);
      expect(changed([...foldUnchanged(lines)])).toEqual(changed(lines));
    });
    fc.assert(property, { seed: 1 });
  });
});

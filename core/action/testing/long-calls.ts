import { MAX_JSON_VALUES } from "@/core/limits";
import { fill, numbered } from "@/core/rules/testing/long-input";
import { MAX_COSTLY } from "../costly";

interface LongCall {
  tool: string;
  input: Record<string, unknown>;
  reason?: string;
  facts?: object;
}

const FILE = "/home/dev/project/src/app.ts";

const write = (content: string, current?: string) => ({
  tool: "Write",
  input: { file_path: FILE, content },
  facts: { files: { [FILE]: current ?? null } },
});
const writeOf = (piece: string) => (length: number) => write(fill(piece, length));
const patch = (body: string) => ({
  tool: "apply_patch",
  input: { command: `*** Begin Patch\n${body}*** End Patch` },
});
const mcp = (input: Record<string, unknown>) => ({ tool: "mcp__notes__save", input });
const fetchOf = (url: string) => ({ tool: "WebFetch", input: { url } });
const withFacts = (facts: object) => ({ tool: "Bash", input: { command: "git push" }, facts });

/** As many items as fit the length, or the limit on JSON values. */
function items<Item>(length: number, make: (index: number) => Item): Item[] {
  const sample = JSON.stringify(make(10_000));
  const count = Math.min(
    length / (sample.length + 1),
    (MAX_JSON_VALUES - 100) / sample.split(/[,[{]/).length,
  );
  return Array.from({ length: count }, (_, index) => make(index));
}

const nestedIn = (depth: number, value: unknown): unknown =>
  depth === 0 ? value : { a: nestedIn(depth - 1, value) };

/** Calls of about a given length, in the shapes that make actions, cards and masking slow. */
export const LONG_CALLS: Record<string, (length: number) => LongCall> = {
  "a file of ordinary code": (length) =>
    write(numbered((n) => `export const row${n} = { id: ${n} };\n`, length)),
  "a file of one line": writeOf("a"),
  "a file of tiny lines": writeOf("a\n"),
  "a file of blank lines": writeOf("\n"),
  "a file of open quotes and comments": writeOf('"\\/*`${<('),
  "hidden characters": writeOf("\u0080\u200b"),
  "look-alike hosts": writeOf("http://pаypal.com "),
  "stacked accents": writeOf("e\u0301\u0302\u0303\u0304\u0305"),
  "wide gaps": writeOf(`${" ".repeat(50)}a`),
  "many secrets": writeOf(`ghp_${"a1".repeat(18)} `),
  "beginnings of private keys": writeOf("-----BEGIN RSA PRIVATE KEY-----\n"),
  "beginnings of addresses": writeOf("mongodb://a:https://a:postgres://"),
  "beginnings of secrets": writeOf("TOKEN=Bearer xoxb-_authToken=sk-"),
  "a file with every line changed": (length) =>
    write(
      numbered((n) => `${n}\n`, length / 2),
      numbered((n) => `-${n}\n`, length / 2),
    ),
  "a file with one line changed": (length) => write(`b\n${fill("a\n", length / 2)}`, fill("a\n", length / 2)),
  "a replacement that multiplies": (length) => ({
    tool: "Edit",
    input: { file_path: FILE, old_string: "a", new_string: fill("b\n", length / 2), replace_all: true },
    facts: { files: { [FILE]: fill("a", length / 2) } },
  }),
  "many replacements": (length) => ({
    tool: "MultiEdit",
    input: { file_path: FILE, edits: items(length, (n) => ({ old_string: `a${n}`, new_string: "b" })) },
  }),
  "many hard replacements": (length) => ({
    tool: "MultiEdit",
    input: {
      file_path: FILE,
      edits: items(length, () => ({ old_string: fill("a\n", 1000), new_string: fill("b\n", 1000) })),
    },
  }),
  "a patch of ordinary lines": (length) =>
    patch(
      `*** Update File: a.ts\n${numbered((n) => `+export const row${n} = { id: ${n}, name: "Row" };\n`, length)}`,
    ),
  "a patch of the most lines": (length) =>
    patch(`*** Update File: a.ts\n${fill(`+${"a".repeat(length / 99_000)}\n`, length)}`),
  "a patch of tiny lines": (length) => patch(`*** Update File: a.ts\n${fill("-a\n+b\n", length)}`),
  "a patch of many hunks": (length) => patch(`*** Update File: a.ts\n${fill("@@\n", length)}`),
  "a patch of many files": (length) => patch(numbered((n) => `*** Delete File: a/../${n}\n`, length)),
  "a command of tiny lines": (length) => ({ tool: "Bash", input: { command: fill("a\n", length) } }),
  "a command of quotes": (length) => ({
    tool: "shell",
    input: { command: ["echo", fill(`'${"a".repeat(length / MAX_COSTLY)}`, length)] },
  }),
  "a command of many words": (length) => ({ tool: "shell", input: { command: items(length, () => "a b") } }),
  "typed text": (length) => ({ tool: "write_stdin", input: { chars: fill("a\r", length) } }),
  "many keys": (length) => mcp(Object.fromEntries(items(length, (n) => [`key${n}`, 0]))),
  "many objects": (length) => mcp({ rows: items(length, () => ({})) }),
  "deeply nested lines": (length) => mcp({ a: nestedIn(58, fill("a\n", length)) }),
  "a long argument": (length) => mcp({ text: fill("1", length) }),
  "a long host": (length) =>
    fetchOf(`https://${numbered((n) => String.fromCodePoint(0x4e00 + (n % 20_000)), length)}`),
  "a long address": (length) => fetchOf(`https://example.com/${fill("é/../", length)}`),
  "a long glob": (length) => ({ tool: "Glob", input: { pattern: fill("**/*[a-z]{a,b}", length) } }),
  "many questions": (length) => ({
    tool: "AskUserQuestion",
    input: { questions: items(length, (n) => ({ question: `${n}`, options: [{ label: "a" }] })) },
  }),
  "many permissions": (length) => ({
    tool: "request_permissions",
    input: { permissions: { file_system: { write: items(length, (n) => `../${n}`) } } },
  }),
  "a long plan": (length) => ({ tool: "ExitPlanMode", input: { plan: fill(" \n", length) } }),
  "a long reason": (length) => ({ ...withFacts({}), reason: fill("a\n", length) }),
  "many links": (length) =>
    withFacts({ realPaths: Object.fromEntries(items(length, (n) => [`../${n}`, `./${n}`])) }),
  "a long link": (length) => withFacts({ realPaths: { "/a": fill("../a", length) } }),
  "many local rules": (length) => withFacts({ localRules: { deny: items(length, (n) => `Bash(*${n}*a)`) } }),
  "local rules that loop": (length) =>
    withFacts({
      localRules: {
        execpolicy: Array(16).fill(
          `for n in range(2500): prefix_rule(["a", str(n)], "prompt")\n${fill("x = [1]\n", length / 16)}`,
        ),
      },
    }),
};

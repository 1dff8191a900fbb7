import { fill, numbered } from "@/core/rules/testing/long-input";

const list = (verdict: string, rule: (n: number) => string) => (length: number) =>
  `permissions:\n  ${verdict}:\n${numbered((n) => `  - ${rule(n)}\n`, length)}`;
const execpolicy =
  (line: (n: number) => string, start = "") =>
  (length: number) =>
    `execpolicy: |\n  ${start}\n${numbered((n) => `  ${line(n)}\n`, length)}`;

/** Policies of about a given length, in the shapes that are slow to read, compile or match. Some are invalid. */
export const LONG_POLICIES: Record<string, (length: number) => string> = {
  "command rules": list("allow", (n) => `Bash(tool${n} run --project shop --target production *)`),
  "tiny rules": list("deny", (n) => `T${n}`),
  "rules of many words": list("ask", (n) => `Bash(${n} a b c d e f g h i j k l m n o p *)`),
  "rules of many stars": list("deny", (n) => `Bash(${"*a".repeat(25)}${n})`),
  "rules for pipelines": list("deny", (n) => `Bash(* --project shop --target production | tool${n} *)`),
  "path globs": list("deny", (n) => `Read(**/${"*[a-z]?".repeat(10)}${n}/**/*)`),
  "host patterns": list("deny", (n) => `WebFetch(domain:*.host${n}.*.production.example.com)`),
  "JSON with comments": (length) =>
    `{"permissions": {"allow": [${numbered((n) => `"Bash(tool${n} run *)", /* Why this rule is here */\n`, length)}"Read"]}}`,
  "review rules": (length) =>
    `reviews:\n${numbered((n) => `  - { match: ["Bash(tool${n} *)"], approvals: 1 }\n`, length)}`,
  "prefix rules": execpolicy((n) => `prefix_rule(pattern=["tool${n}", "run"], decision="prompt")`),
  "prefix rules that branch": execpolicy(
    (n) => `prefix_rule(["${n}", x, x, "a", "a", "a", "a", "a", "a", "a", "a", "a", "a"])`,
    'x = ["a", "b", "c", "d", "e", "f", "g"]',
  ),
  "rules from a loop": (length) =>
    execpolicy(
      () => "# A comment",
      `for n in range(${Math.min(19_000, length >> 4)}): prefix_rule([str(n)])`,
    )(length),
  "an endless loop": execpolicy(() => "# A comment", "[[0 for a in range(9999)] for b in range(9999)]"),
  "a long expression": (length) => `execpolicy: x = ${fill("1+", length)}1`,
  "open brackets": (length) => `permissions: ${fill("[", length)}`,
  "many keys": (length) => numbered((n) => `key${n}: 1\n`, length),
  "aliases that multiply": (length) =>
    `a0: &a0 [x]\n${numbered((n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`, length)}`,
};

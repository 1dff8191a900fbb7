import { expect, test } from "vitest";
import { loadExecpolicy } from "./load";

const wordsOf = (source) => loadExecpolicy(source).rules.flatMap(({ target }) => target.words.flat());

test.each([
  ['["{} {x}".format(1, x="b"), "%s-%d" % ("a", 2), "-".join(sorted(["b", "a"]))]', ["1 b", "a-2", "a-b"]],
  ['[w.upper() for w in " a b c".split()[1:] if w not in ("c",)]', ["B"]],
  ['[k + v for k, v in {x: x * 2 for x in ["a"]}.items()]', ["aaa"]],
  ['["a" if 1 + 2 * 3 == 7 and not [] else "b", None or "c", str(len(range(5)) // 2)]', ["a", "c", "2"]],
  ['["a" if not 1 == 2 or False and False else "b"]', ["a"]],
  ['[\n  "a",  # first\n  "\\x62",\n]', ["a", "b"]],
])("evaluates %s", (pattern, words) => {
  expect(wordsOf(`prefix_rule(${pattern})`)).toEqual(words);
});

test("runs functions, loops and branches", () => {
  const source = `
def rule(*words, **options) -> None:
    """Adds one rule."""
    prefix_rule(list(words), **options)

names = []
for name in ["a", "skip", "b", "stop", "c"]:
    if name == "skip":
        continue
    elif name == "stop":
        break
    else:
        # Kept.
        names += [name]
rule(decision="prompt", *[]) if False else rule(*names, decision="prompt")
`;
  expect(loadExecpolicy(source).rules).toMatchObject([
    { verdict: "ask", text: 'prefix_rule(pattern=["a", "b"], decision="prompt")' },
  ]);
});

test.each([
  ['x = "a"\nfor i in range(99):\n    x = x + x', 3, /too many steps/],
  ["x = [0] * 1000000000", 1, /too many steps/],
  ["x = [1]\nfor i in range(30):\n    x = [x, x]\ny = str(x)", 4, /too many steps/],
  ["x = [1]\nfor i in x:\n    x.append(i)", 3, /too many steps/],
  ["def f():\n    f()\nf()", 2, /too deeply/],
  ['\nprefix_rule(["a" "b"])', 2, /comma/],
  ['prefix_rule(["a"])\nprefix_rule(["b"] "prompt")\nprefix_rule(["c"])', 2, /syntax error/],
  ['x = "a".constructor', 1, /unsupported method/],
])("refuses %j at its line", (source, line, message) => {
  expect(() => loadExecpolicy(source)).toThrow(
    expect.objectContaining({ line, message: expect.stringMatching(message) }),
  );
});

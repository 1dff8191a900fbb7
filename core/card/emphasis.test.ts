import { expect, test } from "vitest";
import { diffLines } from "./diff";
import { emphasiseChanges } from "./emphasis";

const emphasised = (before, after) =>
  emphasiseChanges(diffLines(before, after)).map(
    ({ text, tokens }) =>
      tokens?.map((token) => (token.changed ? `[${token.text}]` : token.text)).join("") ?? text,
  );

test.each([
  ["const port = 3000;", "const port = 3001;", ["const port = [3000];", "const port = [3001];"]],
  ["run(a, a)", "run(a, a, a)", ["run(a, a)", "run(a, a[, a])"]],
  ["let name = ⟦U+200B⟧;", "let name = ⟦U+200C⟧;", ["let name = [⟦U+200B⟧];", "let name = [⟦U+200C⟧];"]],
  ["nothing alike", "in these two", ["nothing alike", "in these two"]],
])("%j to %j", (before, after, expected) => {
  expect(emphasised(before, after)).toEqual(expected);
});

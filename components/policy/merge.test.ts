import { expect, test } from "vitest";
import { merge } from "./merge";

const text = (letters) => [...letters].map((letter) => `${letter}\n`).join("");

test.each([
  ["changes far apart", "abc", "Abc", "abC", "AbC"],
  ["additions at one place", "ab", "abx", "aby", "abxy"],
  ["a removal beside an addition", "abc", "ac", "abyc", "ayc"],
  ["the same change twice", "abc", "aBc", "aBc", "aBc"],
  ["different changes to one line", "abc", "aXc", "aYc", undefined],
  ["an addition inside what the other removed", "abcd", "ad", "abycd", undefined],
  ["two first versions", "", "x", "y", undefined],
])("%s", (_name, base, theirs, mine, merged) => {
  expect(merge(text(base), text(theirs), text(mine))).toBe(merged && text(merged));
});

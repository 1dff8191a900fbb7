import fc from "fast-check";
import { expect, test } from "vitest";
import { abbreviate, MARK, markHidden } from "./marks";

test.each([
  ["a NUL", "a\0b", "a⟦U+0000⟧b"],
  ["a lone surrogate", "a\ud800b", "a⟦U+D800⟧b"],
  ["a direction control", "rm \u202etxt.sh", "rm ⟦U+202E⟧txt.sh"],
  ["a zero-width space", "l\u200bs", "l⟦U+200B⟧s"],
  ["a tag character", "ok\u{e0041}", "ok⟦U+E0041⟧"],
  ["a terminal escape", "\x1b[2K\r", "⟦U+001B⟧[2K⟦U+000D⟧"],
  ["a no-break space", "a\u00a0b", "a⟦U+00A0⟧b"],
  ["a Hangul filler", "a\u3164b", "a⟦U+3164⟧b"],
  ["a selector after a letter", "a\ufe0f", "a⟦U+FE0F⟧"],
  ["a second selector after an emoji", "❤\ufe0f\ufe0f", "❤\ufe0f⟦U+FE0F⟧"],
  ["a stack of accents", `e${"\u0301".repeat(30)}`, `e${"\u0301".repeat(4)}⟦U+0301 ×26⟧`],
  ["a Cyrillic letter in a Latin word", "g\u0456thub.com", "g⟦U+0456⟧thub.com"],
  ["a run", "\0\0\0", "⟦U+0000 ×3⟧"],
  ["a long gap", `ls${" ".repeat(300)}; rm x`, "ls⟦300 blanks⟧; rm x"],
  ["a long gap of tabs", `ls${"\t".repeat(20)}x`, "ls⟦20 blanks⟧x"],
  ["a forged mark", "⟦secret⟧", "⟦U+27E6⟧secret⟦U+27E7⟧"],
])("%s is made visible", (_name, text, expected) => {
  expect(markHidden(text)).toBe(expected);
});

test.each([
  "naïve 日本語 مرحبا",
  "отчёт.txt \\nПривет 10μs",
  "a\n\t\tb",
  `${" ".repeat(24)}return`,
  "❤️ 👩‍💻 👨🏽‍🔬 🏳️‍🌈",
])("%j is left alone", (text) => {
  expect(markHidden(text)).toBe(text);
});

const codeUnits = fc.oneof(fc.constantFrom(0, 10, 0x27e6, 0x27e7, 0xd83d, 0xde00), fc.nat(0xffff));
const anyText = fc.array(codeUnits).map((codes) => String.fromCharCode(...codes));

function unmark(label) {
  const [, code, count = "1"] = /^U\+(\w+)(?: ×(\d+))?$/.exec(label);
  return String.fromCodePoint(Number.parseInt(code, 16)).repeat(Number(count));
}

test("marking loses nothing, and leaves nothing that a page or a database would alter", () => {
  const property = fc.property(anyText, (text) => {
    const marked = markHidden(text);
    expect(marked.isWellFormed() && !marked.includes("\0")).toBe(true);
    expect(
      marked
        .split(MARK)
        .map((piece, index) => (index % 2 ? unmark(piece) : piece))
        .join(""),
    ).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("an abbreviation says that it is one, and splits no mark or character", () => {
  expect(abbreviate("ab⟦U+0000⟧cd", 5)).toBe("ab…");
  expect(abbreviate("a😀b", 2)).toBe("a…");
  expect(abbreviate("cd app\n  ls", 50)).toBe("cd app ↵ ls");
});

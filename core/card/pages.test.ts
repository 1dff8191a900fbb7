import { expect, test } from "vitest";
import { linesOf } from "./layout";
import { pagesOf, previewOf } from "./pages";

const code = (text) => [{ look: "code", lines: linesOf(text) }];
const textsOf = (blocks) => blocks.flatMap(({ lines }) => lines.map(({ text }) => text));

test.each([
  ["one long line", "x😀⟦U+0000⟧".repeat(100_000)],
  ["many short lines", Array.from({ length: 50_000 }, (_, index) => index).join("\n")],
])("the pages of %s hold all of it, with no mark or character split", (_name, text) => {
  const pages = [...pagesOf(code(text))];
  const texts = textsOf(pages.flat());
  expect(pages.length).toBeGreaterThan(1);
  expect(texts.join("")).toBe(text.replaceAll("\n", ""));
  expect(texts.filter((piece) => !piece.isWellFormed() || /⟦[^⟧]*$/.test(piece))).toEqual([]);
});

test("a preview knows whether it is the whole", () => {
  expect(previewOf(code("ls\n".repeat(20))).whole).toBe(true);
  expect(previewOf(code("ls\n".repeat(200))).whole).toBe(false);
  expect(previewOf(Array(500).fill({ look: "diff", label: "deleted", lines: [] })).whole).toBe(false);
});

test("blank lines cannot push the end of a command out of sight", () => {
  expect(textsOf(previewOf(code(`ls${"\n ".repeat(500)}\nrm x`)).blocks)).toEqual([
    "ls",
    "⟦500 blank lines⟧",
    "rm x",
  ]);
});

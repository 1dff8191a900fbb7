import { expect, test } from "vitest";
import { parsePatch } from "../action/patch";
import { applyHunks } from "./hunks";

const apply = (text, body) =>
  applyHunks(text, parsePatch(`*** Begin Patch\n*** Update File: f\n${body}\n*** End Patch`)[0].hunks);

test.each([
  ["replaces a line", "a\nb\nc\n", "@@\n a\n-b\n+B\n c", "a\nB\nc\n"],
  ["starts after the heading", "one\nx\ntwo\nx\n", "@@ two\n-x\n+y", "one\nx\ntwo\ny\n"],
  ["takes hunks in order", "x\nx\n", "@@\n-x\n+1\n@@\n-x\n+2", "1\n2\n"],
  ["takes the last lines at End of File", "x\ny\nx\n", "@@\n-x\n+z\n*** End of File", "x\ny\nz\n"],
  ["prefers an exact line", "  x\nx\n", "@@\n-x\n+y", "  x\ny\n"],
  ["keeps the spacing of loosely matched context", "\ta  \nb\n", "@@\n a\n-b\n+c", "\ta  \nc\n"],
  ["adds lines with no context at the end", "a", "@@\n+b", "a\nb\n"],
  ["fills an empty file", "", "@@\n+a", "a\n"],
  ["keeps CRLF and a byte order mark", "\uFEFFa\r\nb\r\n", "@@\n-a\n+A", "\uFEFFA\r\nb\r\n"],
  ["leaves an unended last line", "a\nb", "@@\n-a\n+A", "A\nb"],
])("%s", (_name, text, body, expected) => {
  expect(apply(text, body)).toBe(expected);
});

test("a hunk that does not fit names its lines", () => {
  expect(() => apply("a\n", "@@\n-missing\n+b")).toThrow("not found:\nmissing");
  expect(() => apply("a\n", "@@ nowhere\n-a\n+b")).toThrow("not found:\nnowhere");
});

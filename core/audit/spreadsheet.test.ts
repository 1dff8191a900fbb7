import { expect, test } from "vitest";
import { asTextCell } from "./spreadsheet";

test.each([
  "=1+1",
  "+1",
  "-rf",
  "@SUM(A1)",
  " \t=1",
  "\u200b=1",
  "＝1",
  "\rx",
  "'quoted'",
  "007",
  "1e5",
  "1/2",
  "12:30",
  "TRUE",
])("%j is kept from being read as anything but text", (text) => expect(asTextCell(text)).toBe(`'${text}`));

test.each(["", "rm -rf a=b", "e", "7z x archive"])("%j is left as it is", (text) => {
  expect(asTextCell(text)).toBe(text);
});

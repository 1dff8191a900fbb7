import fc from "fast-check";
import { expect, test } from "vitest";
import { safeReturnPath } from "./return-path";

test("a page of this server is kept whole", () => {
  expect(safeReturnPath("/pair?code=BCDF-GHJK#top")).toBe("/pair?code=BCDF-GHJK#top");
});

test("whatever is asked for, the browser stays on this server", () => {
  const piece = fc.constantFrom(
    "/",
    "\\",
    ".",
    "..",
    "\t",
    "%2e",
    "@",
    "other.example",
    "https:",
    "javascript:",
    "blob:",
    "http://here.invalid",
  );
  const staysHere = (pieces) =>
    new URL(safeReturnPath(pieces.join("")), "https://own.example").origin === "https://own.example";
  fc.assert(fc.property(fc.array(piece), staysHere), { seed: 4870, numRuns: 3000 });
});

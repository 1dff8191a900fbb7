import { expect, test } from "vitest";
import { refuseManyValues } from "./json-values";
import { MAX_JSON_VALUES } from "./limits";

const check = (value) => () => refuseManyValues(JSON.stringify(value));

test("values are counted up to the limit", () => {
  expect(check(Array(MAX_JSON_VALUES).fill(0))).not.toThrow();
  expect(check(Array(MAX_JSON_VALUES + 1).fill(0))).toThrow("limit of 100,000 JSON values");
  expect(() => refuseManyValues("[".repeat(MAX_JSON_VALUES + 1))).toThrow("nested deeper");
});

test("text counts as one value, whatever it holds", () => {
  expect(check(['",[{\\'.repeat(MAX_JSON_VALUES)])).not.toThrow();
  expect(check(["\\", ...Array(MAX_JSON_VALUES).fill('"')])).toThrow("JSON values");
});

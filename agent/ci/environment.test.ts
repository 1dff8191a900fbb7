import { expect, test } from "vitest";
import { runUrlIn } from "./environment";

test.each([
  [{}, undefined],
  [{ GITHUB_SERVER_URL: "https://github.com", GITHUB_RUN_ID: "1" }, undefined],
  [{ CI_JOB_URL: "https://gitlab.example/jobs/1" }, "https://gitlab.example/jobs/1"],
  [{ BUILD_URL: "https://user:secret@ci.example/1" }, "https://ci.example/1"],
  [{ BUILD_URL: "file:///etc/passwd" }, undefined],
  [
    { COUNTERSIGN_RUN_URL: " http://ci.example/2\n", BUILD_URL: "http://ci.example/1" },
    "http://ci.example/2",
  ],
])("the run of %j is %s", (env, url) => {
  expect(runUrlIn(env)).toBe(url);
});

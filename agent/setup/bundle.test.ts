import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cachedCodeOf, cachePathOf, compileModule } from "../machine/code-cache";
import { bundleFolder } from "../machine/home";
import { installBundle } from "./bundle";

const bundleGiving = (answer) => ({
  version: "1",
  files: { "hook-main.cjs": `module.exports = () => ${answer};` },
});

function installed() {
  const home = mkdtempSync(join(tmpdir(), "countersign-bundle-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  installBundle(bundleGiving(1), home, "owner");
  return { home, path: join(bundleFolder(home), "hook-main.cjs") };
}

test("a new bundle replaces the code cache, and those of other Nodes go", () => {
  const { home, path } = installed();
  writeFileSync(`${path}.v18.0.0-x64.cache`, "");
  installBundle(bundleGiving(2), home, "owner");

  const source = readFileSync(path);
  const script = compileModule(path, source, cachedCodeOf(path, source));
  const module = { exports: () => 0 };
  script.runInThisContext()(module);
  expect([script.cachedDataRejected, module.exports()]).toEqual([false, 2]);
  const paths = readdirSync(bundleFolder(home)).map((name) => join(bundleFolder(home), name));
  expect(paths.filter((each) => each.endsWith(".cache"))).toEqual([cachePathOf(path)]);
});

test("a cache does not stand in for another source of the same length", () => {
  expect(cachedCodeOf(installed().path, Buffer.from(bundleGiving(2).files["hook-main.cjs"]))).toBeUndefined();
});

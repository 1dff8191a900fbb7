import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { root, step } from "./steps.mjs";

const TEST_ONLY = /\.test\.tsx?$|[\\/]testing[\\/]/;

/**
 * Does the work unless `output` was completely made from the same inputs.
 * @param {{ title: string, inputs: string[], output: string, work: () => Promise<unknown> }} target
 */
export async function make({ title, inputs, output, work }, base = root) {
  const stampFile = join(base, output, ".inputs");
  const digest = digestOf(inputs, base);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === digest) return;
  rmSync(stampFile, { force: true });
  await step(title, work);
  writeFileSync(stampFile, digest);
}

/**
 * By content, since a checkout or a copy changes times without changing anything.
 * @param {string[]} inputs
 * @param {string} base
 */
function digestOf(inputs, base) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap((input) => filesUnder(join(base, input))).sort()) {
    const name = relative(base, file);
    if (!TEST_ONLY.test(name)) hash.update(`\0${name}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesUnder(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return [];
  return stats.isDirectory() ? readdirSync(path).flatMap((name) => filesUnder(join(path, name))) : [path];
}

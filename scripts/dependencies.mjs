import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run, step } from "./steps.mjs";

/**
 * Installs a package's locked dependencies, unless exactly those are there.
 * @param {string} title
 * @param {string} directory
 */
export async function installDependencies(title, directory) {
  if (isInstalled(directory)) return;
  // The build tools are development dependencies, which NODE_ENV=production would leave out.
  const args = ["ci", "--include=dev", "--include=optional", "--no-audit", "--no-fund", "--loglevel=error"];
  await step(title, () => run("npm", args, { cwd: directory }));
}

/**
 * npm writes its record of what it installed last, so an interrupted installation has none.
 * @param {string} directory
 */
export function isInstalled(directory) {
  const record = join(directory, "node_modules/.package-lock.json");
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(directory, "package-lock.json"))).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, "utf8")).packages;
}

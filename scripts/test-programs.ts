import { spawnSync } from "node:child_process";
import { join } from "node:path";
import which from "which";
import { installPrograms } from "@/server/database/install-programs";
import { isRoot } from "@/server/database/location";
import { findPrograms } from "@/server/database/programs";
import { findChromium } from "./chromium.mjs";
import { root, run, step } from "./steps.mjs";

const onPath = (program: string) => () => which.sync(program, { nothrow: true });

/** Stands in for a data directory, so that a Postgres from conda-forge is installed once for all tests. */
const cacheDir = join(root, "node_modules/.cache/countersign");

const hasConda = () => ["micromamba", "mamba", "conda"].some((program) => onPath(program)());

const NEEDS = [
  { apt: "postgresql", brew: "postgresql@18", find: () => findPrograms(cacheDir) ?? hasConda() },
  { apt: "chromium", brew: "google-chrome", find: findChromium },
  { apt: "tmux", brew: "tmux", find: onPath("tmux") },
  { apt: "git", brew: "git", find: onPath("git") },
  { apt: "curl", brew: "curl", find: onPath("curl") },
  { apt: "procps", find: onPath("ps") },
  { apt: "bubblewrap", find: onPath("bwrap") },
];

/** Installs the system programs that the tests drive, and returns the settings that point at them. */
export async function installTestPrograms(): Promise<Record<string, string>> {
  const manager = process.platform === "darwin" ? "brew" : "apt";
  const missing = NEEDS.flatMap((need) => (need.find() ? [] : (need[manager] ?? [])));
  if (missing.length > 0) await step(`Installing ${missing.join(", ")}`, () => install(manager, missing));
  const postgres = findPrograms(cacheDir) ?? (await installPrograms(cacheDir, console.error));
  return { COUNTERSIGN_POSTGRES_BIN: postgres.directory };
}

async function install(manager: "apt" | "brew", packages: string[]): Promise<void> {
  if (!onPath(manager)()) throw new Error(`The tests need these programs: ${packages.join(", ")}.`);
  if (manager === "brew") return run("brew", ["install", ...packages]);
  const apt = `${isRoot() ? "" : "sudo "}DEBIAN_FRONTEND=noninteractive apt-get`;
  const line = `${apt} update && ${apt} install -y --no-install-recommends ${packages.join(" ")}`;
  const maySudo = () => process.stdin.isTTY || spawnSync("sudo", ["-n", "true"]).status === 0;
  if (!isRoot() && !maySudo()) throw new Error(`The tests need more programs. Run:\n  ${line}`);
  await run("sh", ["-c", line]);
}

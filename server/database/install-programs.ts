import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import which from "which";
import { Problem } from "@/core/problem";
import { isRoot } from "./location";
import { clusterMajorOf, condaPrefixOf, findPrograms, OLDEST_POSTGRES, type Programs } from "./programs";

const HOMEBREW_MAJOR = 18;

const isInstalled = (program: string) => which.sync(program, { nothrow: true }) !== null;

/** Gets a distribution's build of Postgres with the package manager at hand, or says which line to run. */
export async function installPrograms(dataDir: string, report: (step: string) => void): Promise<Programs> {
  const major = clusterMajorOf(dataDir);
  const needed = major
    ? `Postgres ${major}, which made this database,`
    : `Postgres ${OLDEST_POSTGRES} or later`;
  if (process.env.COUNTERSIGN_POSTGRES_BIN) {
    throw new Problem("invalid", `${needed} is not in COUNTERSIGN_POSTGRES_BIN. Correct or unset it.`);
  }

  const conda = ["micromamba", "mamba", "conda"].find(isInstalled);
  if (conda) {
    const prefix = condaPrefixOf(dataDir);
    report(`Installing Postgres from conda-forge into ${prefix}`);
    installWithConda(conda, prefix, major);
    const programs = findPrograms(dataDir);
    if (programs) return programs;
  }

  const line = systemInstallLine(major);
  if (line && (await confirm(`${needed} is not installed. Run \`${line}\`?`))) {
    spawnSync(line, { shell: true, stdio: ["inherit", process.stderr, process.stderr] });
    const programs = findPrograms(dataDir);
    if (programs) return programs;
  }

  const remedy = line ? `run:\n  ${line}` : "install it with your system's package manager.";
  throw new Problem("unavailable", `${needed} is not installed. Set DATABASE_URL, or ${remedy}`);
}

function installWithConda(conda: string, prefix: string, major: number | undefined): void {
  // Whatever is there is of no use: an interrupted installation, or another major version.
  rmSync(prefix, { recursive: true, force: true });
  const specification = major ? `postgresql=${major}` : `postgresql>=${OLDEST_POSTGRES}`;
  const channel = ["--override-channels", "--channel", "conda-forge"];
  spawnSync(conda, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, specification], {
    stdio: ["ignore", process.stderr, process.stderr],
  });
}

function systemInstallLine(major: number | undefined): string | undefined {
  const sudo = isRoot() ? "" : "sudo ";
  if (isInstalled("brew")) return `brew install postgresql@${major ?? HOMEBREW_MAJOR}`;
  if (isInstalled("apt-get")) {
    return `${sudo}apt-get update && ${sudo}apt-get install -y postgresql${major ? `-${major}` : ""}`;
  }
  if (isInstalled("dnf")) return `${sudo}dnf install -y postgresql-server postgresql-contrib`;
  return undefined;
}

/** Changing the whole machine needs a person's consent, so without a terminal the answer is no. */
async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

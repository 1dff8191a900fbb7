import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { dependencies } from "@/package.json";
import { messageOf } from "../../client/failure";
import { attempt, readJson } from "../../machine/files";
import { countersignHome } from "../../machine/home";
import { NoSandbox } from "./no-sandbox";

const NAME = "@anthropic-ai/sandbox-runtime";
const VERSION = dependencies[NAME];
const INSTALL_TIMEOUT_MS = 5 * 60 * 1000;

export const librariesFolder = () => join(countersignHome(), "sandbox");

function folderSeenFrom(file: string): string | undefined {
  const manifest = attempt(() => createRequire(file).resolve(`${NAME}/package.json`));
  return manifest && readJson<{ version: string }>(manifest)?.version === VERSION
    ? dirname(manifest)
    : undefined;
}

/** Installed aside and then renamed, so that neither an interruption nor a second command sees half of it. */
async function install(folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}.`);
  const options = ["--ignore-scripts", "--no-audit", "--no-fund", "--engine-strict=false", "--global=false"];
  try {
    // Away from the workspace, whose .npmrc could name another registry.
    const settings = { cwd: draft, env, timeout: INSTALL_TIMEOUT_MS };
    await promisify(execFile)(
      "npm",
      ["install", "--prefix", draft, ...options, `${NAME}@${VERSION}`],
      settings,
    );
    attempt(() => renameSync(draft, folder));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** The folder of the sandbox library. The full package has it; the laptop bundle adds it on first use. */
export async function findLibrary(
  entryFile: string,
  env: NodeJS.ProcessEnv,
  notify?: (text: string) => void,
): Promise<string> {
  const folder = join(librariesFolder(), VERSION);
  const added = () => folderSeenFrom(join(folder, "package.json"));
  const present = folderSeenFrom(entryFile) ?? added();
  if (present) return present;

  notify?.(`Installing ${NAME} ${VERSION} in ${folder}. This happens once.`);
  const failure = await install(folder, env).catch(messageOf);
  const installed = added();
  if (installed) return installed;
  throw new NoSandbox(
    `The sandbox library could not be installed. Run: npm install --prefix '${folder}' ${NAME}@${VERSION}\n${failure ?? ""}`,
  );
}

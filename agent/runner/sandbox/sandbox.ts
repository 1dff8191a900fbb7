import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { attempt } from "../../machine/files";
import { realPathOf } from "../../machine/real-path";
import type { Launcher } from "../process";
import { type Bounds, isWithinAny } from "./bounds";
import { BOOTSTRAP, launcherThrough } from "./channel";
import { findLibrary, librariesFolder } from "./library";
import { INSTALL_ADVICE, NoSandbox, UNSUPPORTED } from "./no-sandbox";
import { leasePlaceholders } from "./placeholders";
import { sandboxedLine } from "./profile";

/** The library would let every command write here. */
const SHARED_TEMPORARY_FOLDERS = ["/tmp/claude", "/private/tmp/claude"];

/** The programs that build the sandbox must not come from where a sandboxed command could have put them. */
function trustedSearchPath({ writable }: Bounds): string {
  const changeable = writable.filter((root) => root !== "/");
  return (process.env.PATH ?? "/usr/bin:/bin")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("/node_modules/"))
    .filter((folder) => ![resolve(folder), realPathOf(folder)].some((path) => isWithinAny(path, changeable)))
    .join(delimiter);
}

function requireSupport(searchPath: string): void {
  if (process.platform === "darwin") return;
  if (process.platform !== "linux") throw new NoSandbox(UNSUPPORTED);
  const has = (program: string) =>
    searchPath.split(delimiter).some((folder) => existsSync(join(folder, program)));
  if (!has("bwrap")) throw new NoSandbox(`No sandbox is available. ${INSTALL_ADVICE}`);
  if (!has("setsid")) throw new NoSandbox("No sandbox is available. Install util-linux, for setsid.");
}

interface SandboxOptions {
  bounds: Bounds;
  /** The running file of Countersign, from which its packages are found. */
  entryFile: string;
  notify?: (text: string) => void;
}

/** Sets a sandbox up for the length of `work`. Throws `NoSandbox` if it cannot. */
export async function withSandbox<Result>(
  { bounds, entryFile, notify }: SandboxOptions,
  work: (launcher: Launcher) => Promise<Result>,
): Promise<Result> {
  const searchPath = trustedSearchPath(bounds);
  requireSupport(searchPath);
  const library = await findLibrary(entryFile, { ...process.env, PATH: searchPath }, notify);

  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "countersign-exec-")));
  const [folder, temporary] = [join(scratch, "library"), join(scratch, "tmp")];
  const release = leasePlaceholders(bounds);
  try {
    for (const path of [folder, temporary]) mkdirSync(path);
    const shared = SHARED_TEMPORARY_FOLDERS.filter(
      (path) => existsSync(path) && !isWithinAny(path, bounds.writable),
    );
    const ownCode = [dirname(entryFile), library].filter((path) => !bounds.writable.includes(path));
    const filesystem = {
      allowWrite: [...bounds.writable, temporary],
      denyWrite: [...bounds.protected, ...shared, ...ownCode, folder],
      denyRead: bounds.hidden,
      allowRead: isWithinAny(library, [realPathOf(librariesFolder())]) ? [library] : [],
    };
    const network = bounds.network ? undefined : { allowedDomains: [], deniedDomains: [] };
    const config = { filesystem, network };
    const line = await sandboxedLine({ library, script: BOOTSTRAP, config, folder, searchPath });
    return await work(launcherThrough({ line, searchPath, temporary }));
  } finally {
    release();
    attempt(() => rmSync(scratch, { recursive: true, force: true }));
  }
}

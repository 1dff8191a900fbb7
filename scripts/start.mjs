import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { installDependencies } from "./dependencies.mjs";
import { fail, root } from "./steps.mjs";
import { build } from "./targets.mjs";

const PARENT_POLL_MS = 100;

// npm passes on signals, but cannot pass on `kill -9`, which would leave a server that nobody holds.
const parent = process.ppid;
setInterval(() => process.ppid === parent || process.kill(process.pid, "SIGKILL"), PARENT_POLL_MS).unref();

await installDependencies("Installing dependencies", root).catch(fail);
await build().catch(fail);

// npm moves to the package's root, but a relative --data-dir means what it meant where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");
// The server runs in this very process, so there is no further link for a signal to cross.
process.argv.splice(2, 0, "serve");
await import(pathToFileURL(join(root, "dist/countersign.js")).href);

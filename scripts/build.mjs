import { parseArgs } from "node:util";
import { installDependencies } from "./dependencies.mjs";
import { fail, root } from "./steps.mjs";
import { build } from "./targets.mjs";

const { values } = parseArgs({ options: { "no-pages": { type: "boolean" } } });

await installDependencies("Installing dependencies", root).catch(fail);
await build({ withPages: !values["no-pages"] }).catch(fail);

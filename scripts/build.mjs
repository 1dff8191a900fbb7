import { parseArgs } from "node:util";
import { fail } from "./steps.mjs";
import { build } from "./targets.mjs";

const { values } = parseArgs({ options: { "no-pages": { type: "boolean" } } });

await build({ withPages: !values["no-pages"] }).catch(fail);

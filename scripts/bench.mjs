import { fail, run } from "./steps.mjs";
import { build } from "./targets.mjs";

await build({ withPages: true })
  .then(() => run(process.execPath, ["--import", "tsx", "bench/run.ts", ...process.argv.slice(2)]))
  .catch(fail);

import { join } from "node:path";
import { installDependencies } from "./dependencies.mjs";
import { make } from "./freshness.mjs";
import { fail, root, run, step } from "./steps.mjs";
import { build, databaseClient } from "./targets.mjs";

/**
 * @param {string} name
 * @param {string[]} args
 */
const tool = (name, ...args) => run(join(root, "node_modules/.bin", name), args);

async function test() {
  // The tests make databases of their own, and must never be pointed at a real one.
  delete process.env.DATABASE_URL;
  Reflect.deleteProperty(process.env, "NODE_ENV");

  await installDependencies("Installing dependencies", root);
  await installDependencies("Installing the agents for the journeys", join(root, "e2e/agents"));
  await make(databaseClient);
  const { tsImport } = await import("tsx/esm/api");
  const { installTestPrograms } = await tsImport("./test-programs.ts", import.meta.url);
  Object.assign(process.env, await installTestPrograms());

  await step("Checking formatting and lint rules", () => tool("biome", "ci", "."));
  await step("Checking types", () => tool("tsc", "--noEmit"));
  await step("Running unit and store tests", () => tool("vitest", "run"));
  await build();
  await step("Running the journeys", () => tool("playwright", "test"));
}

await test().catch(fail);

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

/** @param {string[]} files Test files to run in place of all. */
async function test(files) {
  const unitTests = files.filter((file) => /\.test\.tsx?$/.test(file));
  const journeys = files.filter((file) => file.endsWith(".spec.ts"));
  if (unitTests.length + journeys.length < files.length)
    throw new Error("Name only test files, as in: npm test -- core/return-path.test.ts e2e/inbox.spec.ts");
  const runsAll = files.length === 0;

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
  await step("Looking for unused code", () => tool("knip", "--no-progress"));
  await step("Checking types", () => tool("tsc", "--noEmit"));
  if (runsAll || unitTests.length > 0)
    await step("Running unit and store tests", () => tool("vitest", "run", ...unitTests));
  await build();
  if (journeys.length > 0) await step("Running the journeys", () => tool("playwright", "test", ...journeys));
  for (const project of runsAll ? ["journeys", "installs"] : [])
    await step(`Running the ${project}`, () => tool("playwright", "test", "--project", project));
}

await test(process.argv.slice(2)).catch(fail);

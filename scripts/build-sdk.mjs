import { rm } from "node:fs/promises";
import { join } from "node:path";
import { bundleForNode } from "./bundle-for-node.mjs";
import { root, run } from "./steps.mjs";

/** Builds `countersign/sdk`. The runner and the Socket.IO client are chunks that load when first used. */
export async function buildSdk() {
  const outdir = join(root, "dist/sdk");
  await rm(outdir, { recursive: true, force: true });
  await bundleForNode({ index: "agent/sdk/index.ts" }, outdir);
  // The public types are all in these two files, so the compiler need follow no import.
  const declare = ["--ignoreConfig", "--declaration", "--emitDeclarationOnly", "--noCheck", "--noResolve"];
  const files = ["agent/sdk/index.ts", "agent/sdk/types.ts"];
  await run(
    join(root, "node_modules/.bin/tsc"),
    [...declare, "--rootDir", "agent/sdk", "--outDir", outdir, ...files],
    {
      quiet: true,
    },
  );
}

import { build } from "esbuild";
import { root } from "./steps.mjs";

/**
 * Each `import()` becomes a chunk, so that a caller loads only the code that it uses. Packages stay outside.
 * @param {Record<string, string>} entryPoints Output name to source file.
 * @param {string} outdir
 */
export const bundleForNode = (entryPoints, outdir) =>
  build({
    absWorkingDir: root,
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    target: "node20",
    format: "esm",
    metafile: true,
    logLevel: "warning",
  });

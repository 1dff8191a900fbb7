import { build } from "esbuild";
import { root } from "./steps.mjs";

/** Nearly every command needs these, and loading their hundreds of files would take most of its time. */
const PARSERS = /^(?:zod|yaml|unbash|lru-cache|@lezer\/\w+)(?:\/|$)/;

/** @type {import("esbuild").Plugin} */
const onlyParsersInside = {
  name: "only-parsers-inside",
  setup(builder) {
    builder.onResolve({ filter: /^(?:\w|@\w)/ }, ({ path, kind }) =>
      kind === "entry-point" || PARSERS.test(path) ? undefined : { external: true },
    );
  },
};

/** @type {import("esbuild").BuildOptions} */
export const WITH_PARSERS = {
  packages: "bundle",
  plugins: [onlyParsersInside],
  // Some of them are CommonJS, and require Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
};

/**
 * Each `import()` becomes a chunk, so that a caller loads only the code that it uses. Packages stay outside.
 * @param {Record<string, string>} entryPoints Output name to source file.
 * @param {string} outdir
 * @param {import("esbuild").BuildOptions} options
 */
export const bundleForNode = (entryPoints, outdir, options = {}) =>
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
    logLevel: "warning",
    ...options,
    metafile: true,
  });

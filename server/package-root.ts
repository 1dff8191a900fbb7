import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** Both this file and the bundle's chunks in `dist/` lie one folder below the root. */
export const packageRoot = resolve(fileURLToPath(import.meta.url), "../..");

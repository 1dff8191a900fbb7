import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cachedCodeOf, compileModule } from "@/agent/machine/code-cache";

// This is hook.cjs. It loads the hook's own files from their code caches, where they have any.

const modules = new Map<string, unknown>();

function loadFile(path: string): unknown {
  const source = readFileSync(path);
  const cachedCode = cachedCodeOf(path, source);
  if (!cachedCode) return require(path);
  const loaded = { exports: {} };
  compileModule(path, source, cachedCode).runInThisContext()(loaded, load);
  return loaded.exports;
}

function load(name: string): unknown {
  if (!name.startsWith("./")) return require(name);
  if (!modules.has(name)) modules.set(name, loadFile(join(__dirname, name)));
  return modules.get(name);
}

load("./hook-main.cjs");

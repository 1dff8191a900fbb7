import { join } from "node:path";
import { readRules } from "@/core/rules/read-rules";
import type { AgentSettings } from "@/core/wire/session-events";
import { attempt, readText } from "../machine/files";
import { valueAt } from "../setup/json-edits";
import { parseToml } from "../setup/toml-edits";
import { configFolders, ruleFiles } from "./paths";

/** What the files say. A command-line option or a profile can still change it. */
export function configured(root: string, key: string): unknown {
  return configFolders(root)
    .map((folder) => attempt(() => parseToml(readText(join(folder, "config.toml")) ?? "")))
    .map((settings) => valueAt(settings, key.split(".")))
    .findLast((value) => value !== undefined);
}

export function ownSettings(root: string): AgentSettings {
  const named = (key: string) => {
    const value = configured(root, key);
    // A granular policy is a table.
    return typeof value === "string" ? value : Object.keys(value ?? {})[0];
  };
  return {
    approvalPolicy: named("approval_policy"),
    sandbox: named("sandbox_mode"),
    rules: ruleFiles(root).flatMap((source) =>
      readRules({ execpolicy: readText(source) }).rules.map(({ verdict, text }) => ({
        source,
        verdict,
        rule: text,
      })),
    ),
  };
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { attempt, readJson } from "../machine/files";
import { type Choice, offerChoices, replaceValue, restoreValues } from "../setup/choices";
import { hookAsProgram } from "../setup/command-lines";
import {
  addHandlers,
  DECIDING_EVENTS,
  handlersFor,
  ourHandlers,
  removeHandlers,
} from "../setup/hook-entries";
import {
  broken,
  type Diagnosis,
  type Finding,
  ok,
  type Setup,
  type Target,
  type Workbench,
  warning,
} from "../setup/setup";
import {
  configFolder,
  loadedSettings,
  managedSettingsPath,
  pluginFolder,
  userSettingsPath,
} from "./settings";

const REPORTED_EVENTS = [
  ...["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "PostToolBatch"],
  ...["Stop", "SubagentStop", "Interrupt", "SessionEnd"],
];

const MODE: Choice = {
  key: "permissions.defaultMode",
  wanted: "default",
  troublesome: ["auto", "bypassPermissions", "dontAsk"],
  because: "Claude Code will not ask, and only the team's deny and ask rules will apply",
};
const PLANNING: Choice = {
  key: "useAutoModeDuringPlan",
  wanted: false,
  troublesome: [true],
  because: "Claude Code will not ask about commands while it plans",
};

const pluginHooksPath = () => join(pluginFolder(), "hooks", "hooks.json");
const pluginManifestPath = () => join(pluginFolder(), ".claude-plugin", "plugin.json");

const STEP_ASIDE = "--unless-readable";

/** A plugin that only stands in for unreadable settings was nobody's choice. */
const isChosenAsPlugin = () =>
  ourHandlers(readJson(pluginHooksPath())).some(({ handler }) => !handler.args?.includes(STEP_ASIDE));

function handlersOf(target: Target) {
  const [command = "", ...args] = hookAsProgram(target.command);
  return handlersFor({ command, args }, target.url, REPORTED_EVENTS);
}

export const claudeSetup: Setup = {
  advice: "If Claude Code offers to make auto mode your default, choose No: in that mode it does not ask.",

  profile: { folder: configFolder, variable: "CLAUDE_CONFIG_DIR" },

  isInstalled: () => existsSync(configFolder()) || Boolean(which.sync("claude", { nothrow: true })),

  hasManagedHooks: () => ourHandlers(readJson(managedSettingsPath())).length > 0,

  async install(target, bench) {
    const file = userSettingsPath();
    const asPlugin = target.asPlugin ?? isChosenAsPlugin();
    bench.draft.edit(file, (text) =>
      asPlugin ? removeHandlers(text) : addHandlers(text, handlersOf(target)),
    );
    await offerChoices(bench, file, [MODE, PLANNING]);
    if (asPlugin) return writePlugin(bench, target);
    if (isReadable(bench, file)) return removePlugin(bench);

    // The plugin's hooks step aside once the file is mended, so that no call is asked about twice.
    const command = [...target.command, STEP_ASIDE, file];
    writePlugin(bench, { ...target, command });
    bench.dialogue.say(`Warning: ${ignoredBecause(file)} Until then the hooks load from ${pluginFolder()}.`);
  },

  async uninstall(bench) {
    bench.draft.edit(userSettingsPath(), removeHandlers);
    restoreValues(bench, userSettingsPath());
    removePlugin(bench);
  },

  async installManaged(target, _restrictions, bench) {
    const file = managedSettingsPath();
    bench.draft.edit(file, (text) => addHandlers(text, handlersOf(target)));
    replaceValue(bench, file, "disableAllHooks", false);
    await offerChoices(bench, file, [MODE, PLANNING]);
    if (!isReadable(bench, file)) throw new Error(ignoredBecause(file));
  },

  async uninstallManaged(bench) {
    bench.draft.edit(managedSettingsPath(), removeHandlers);
    restoreValues(bench, managedSettingsPath());
  },

  diagnose: async (root) => diagnose(root),
};

const isReadable = ({ draft }: Workbench, file: string) =>
  attempt(() => JSON.parse(draft.read(file)?.trim() ?? ""));

const ignoredBecause = (file: string) =>
  `Claude Code ignores all of ${file} while it is not plain JSON: remove its comments and trailing commas.`;

function writePlugin({ draft }: Workbench, target: Target): void {
  const manifest = { name: "countersign", description: "Sends approvals to your team's Countersign." };
  draft.write(pluginManifestPath(), `${JSON.stringify(manifest, null, 2)}\n`);
  draft.edit(pluginHooksPath(), (text) => addHandlers(text, handlersOf(target)));
}

function removePlugin({ draft }: Workbench): void {
  for (const path of [pluginManifestPath(), pluginHooksPath()]) draft.write(path, null);
}

function diagnose(root: string): Diagnosis {
  const loaded = loadedSettings(root);
  const findings: Finding[] = [];
  const user = userSettingsPath();
  if (existsSync(user) && !readJson(user)) findings.push(warning(ignoredBecause(user)));

  const file = [managedSettingsPath(), user, pluginHooksPath()].find(
    (path) => ourHandlers(readJson(path)).length > 0,
  );
  const ours = file ? ourHandlers(readJson(file)) : [];
  const missing = [...DECIDING_EVENTS, ...REPORTED_EVENTS].filter(
    (event) => !ours.some((found) => found.event === event),
  );
  if (missing.length === 0) findings.push(ok(`The hooks are in ${file}.`));
  else {
    const lacking = file ? `hook for ${missing.join(", ")}` : "hooks";
    findings.push(
      broken(`${file ?? user} has no Countersign ${lacking}. Run \`countersign connect claude\`.`),
    );
  }

  const deciding = (key: "disableAllHooks" | "allowManagedHooksOnly") => {
    const last = loaded.findLast(({ settings }) => settings[key] !== undefined);
    return last?.settings[key] === true ? last.path : undefined;
  };
  const disabling = deciding("disableAllHooks");
  if (disabling)
    findings.push(broken(`disableAllHooks is true in ${disabling}, so no hook runs. Remove it.`));
  const restricting = deciding("allowManagedHooksOnly");
  if (restricting && file !== managedSettingsPath()) {
    findings.push(
      broken(
        `allowManagedHooksOnly is true in ${restricting}. An admin must run \`countersign connect --managed\`.`,
      ),
    );
  }

  const chosen = loaded.findLast(({ settings }) => settings.permissions?.defaultMode);
  const mode = chosen?.settings.permissions?.defaultMode ?? "auto";
  if (MODE.troublesome.includes(mode)) {
    const remedy = `Set ${MODE.key} to "${MODE.wanted}" in ${chosen?.path ?? user}.`;
    findings.push(warning(`The mode is ${mode}, so ${MODE.because}. ${remedy}`));
  }
  const gate = ours.find(({ event }) => event === "PreToolUse")?.handler;
  return { findings, command: gate && [gate.command, ...(gate.args ?? [])] };
}

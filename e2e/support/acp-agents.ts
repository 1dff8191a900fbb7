import { join } from "node:path";
import { messagesApi } from "./claude";
import type { Machine } from "./machine";
import { type ModelApi, startScriptedModel } from "./scripted-model";

const KEY = "dummy-key-for-offline-tests";

/** The real OpenCode on that machine, set to ask about everything, against a scripted model. */
export async function installOpenCode(machine: Machine) {
  const model = await startScriptedModel(messagesApi);
  machine.onRemoval(model.stop);
  const settings = {
    model: "anthropic/scripted",
    enabled_providers: ["anthropic"],
    provider: {
      anthropic: { options: { baseURL: `${model.url}/v1`, apiKey: KEY }, models: { scripted: {} } },
    },
    permission: "ask",
    share: "disabled",
    snapshot: false,
  };
  const switchedOff = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE"];
  return {
    model,
    words: ["opencode", "acp"],
    env: {
      ...Object.fromEntries(switchedOff.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(settings),
      OPENCODE_PURE: "1",
      // It would install its plugin library at every first start.
      npm_config_offline: "true",
    },
    command: (command: string, workdir?: string) => ({
      name: "bash",
      input: { command, workdir, description: "A step" },
    }),
    writeFile: (filePath: string, content: string) => ({ name: "write", input: { filePath, content } }),
  };
}

const geminiApi: ModelApi = {
  isTurn: (request) => JSON.stringify(request.tools ?? []).includes("run_shell_command"),
  events(functionCall) {
    const parts = [functionCall ? { functionCall } : { text: "All done." }];
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
  },
};

/** The real Gemini CLI on that machine, against a scripted model. */
export async function installGemini(machine: Machine) {
  const model = await startScriptedModel(geminiApi);
  machine.onRemoval(model.stop);
  const settings = {
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    security: { auth: { selectedType: "gemini-api-key" } },
    model: { name: "gemini-2.5-pro" },
    tools: { useRipgrep: false },
  };
  machine.write(join(machine.home, ".gemini/settings.json"), JSON.stringify(settings));
  return {
    model,
    words: ["gemini", "--acp"],
    env: {
      GEMINI_API_KEY: KEY,
      GOOGLE_GEMINI_BASE_URL: model.url,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
    },
    command: (command: string, folder?: string) => ({
      name: "run_shell_command",
      args: { command, dir_path: folder, description: "A step" },
    }),
    writeFile: (path: string, content: string) => ({
      name: "write_file",
      args: { file_path: path, content },
    }),
  };
}

import { join } from "node:path";
import type { Machine } from "./machine";
import { type ModelApi, type Step, startScriptedModel } from "./scripted-model";

const KEY = "dummy-key-for-offline-tests";

export const messagesApi: ModelApi = {
  isTurn: (request) => Array.isArray(request.tools) && request.tools.length > 0,
  events(call, id) {
    const { name, input } = (call ?? {}) as { name?: string; input?: object };
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = {
      id: `msg_${id}`,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [],
      usage,
    };
    const block = call
      ? { type: "tool_use", id: `toolu_${id}`, name, input: {} }
      : { type: "text", text: "" };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
      : { type: "text_delta", text: "All done." };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

/** The real Claude Code on that machine, against a scripted model. */
export async function installClaude(machine: Machine) {
  const model = await startScriptedModel(messagesApi);
  machine.onRemoval(model.stop);
  const env = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // Lets root use bypassPermissions.
    IS_SANDBOX: "1",
  };
  const firstRunDone = {
    hasCompletedOnboarding: true,
    theme: "dark",
    customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
    projects: { [machine.project]: { hasTrustDialogAccepted: true } },
  };
  machine.write(join(machine.home, ".claude.json"), JSON.stringify(firstRunDone));

  return {
    name: "claude",
    model,
    env,
    mostPermissive: ["--permission-mode", "bypassPermissions"],
    interactive: ["claude", "go"],
    /** A command that the agent would ask about. */
    command: (command: string) => ({ name: "Bash", input: { command } }),
    /** One that it runs without leaving its sandbox. */
    plainCommand: (command: string) => ({ name: "Bash", input: { command } }),
    editFile: (path: string, before: string, after: string) => [
      { name: "Read", input: { file_path: path } },
      { name: "Edit", input: { file_path: path, old_string: before, new_string: after } },
    ],
    run(script: Step[], args: string[] = []) {
      model.play(script);
      return machine.start(["claude", "-p", "go", ...args], env);
    },
  };
}

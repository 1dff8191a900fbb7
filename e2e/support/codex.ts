import { join } from "node:path";
import type { Machine } from "./machine";
import { type ModelApi, type Step, startScriptedModel } from "./scripted-model";

const responsesApi: ModelApi = {
  isTurn: (request) => !(request.text as { format?: { schema?: object } } | undefined)?.format?.schema,
  events(call, id) {
    const done = {
      type: "message",
      role: "assistant",
      content: [{ type: "output_text", text: "All done." }],
    };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: call ? { ...call, call_id: id } : done },
      { type: "response.completed", response: { id } },
    ];
  },
};

export const functionCall = (name: string, input: object) => ({
  type: "function_call",
  name,
  arguments: JSON.stringify(input),
});

const fromScript = (tool: string, input: unknown) => ({
  type: "custom_tool_call",
  name: "exec",
  input: `text(await tools.${tool}(${JSON.stringify(input)}));`,
});

/** The real Codex on that machine, against a model that calls tools directly or from a script. */
export async function installCodex(machine: Machine, style: "direct" | "script" = "direct") {
  const model = await startScriptedModel(responsesApi);
  machine.onRemoval(model.stop);
  machine.write(
    join(machine.home, ".codex/config.toml"),
    `# The developer's own settings.
model = "${style === "script" ? "gpt-6.1-sol" : "gpt-5.5"}"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, shell_snapshot = false, daemon_auto_start = false }
sandbox_workspace_write.exclude_slash_tmp = true
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
projects."${machine.project}".trust_level = "trusted"
model_providers.mock = { name = "mock", base_url = "${model.url}/v1", wire_api = "responses", request_max_retries = 0, stream_max_retries = 0 }
`,
  );
  const execute = (input: object) => (style === "script" ? fromScript : functionCall)("exec_command", input);

  return {
    name: "codex",
    model,
    env: {},
    mostPermissive: ["--dangerously-bypass-approvals-and-sandbox"],
    interactive: ["codex", "go"],
    command: (cmd: string) =>
      execute({ cmd, sandbox_permissions: "require_escalated", justification: "May I?" }),
    plainCommand: (cmd: string) => execute({ cmd }),
    editFile(path: string, before: string, after: string) {
      const input = `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch\n`;
      return [
        style === "script"
          ? fromScript("apply_patch", input)
          : { type: "custom_tool_call", name: "apply_patch", input },
      ];
    },
    run(script: Step[], args: string[] = []) {
      model.play(script);
      return machine.start(["codex", "exec", "--skip-git-repo-check", ...args, "go"]);
    },
  };
}

import type { JsonObject } from "@/core/wire/text";

/** An allow, as both the hook and the Agent SDK's `canUseTool` give it. */
export function allowing(tool: string, input: JsonObject, updatedInput: JsonObject | undefined) {
  if (tool !== "ExitPlanMode") return { behavior: "allow" as const, updatedInput };
  // The input is the model's, so a mode counts only where a reviewer's answer has put it.
  const mode = updatedInput?.nextMode === "acceptEdits" ? ("acceptEdits" as const) : ("default" as const);
  return {
    behavior: "allow" as const,
    // A plan's dialog ignores a bare allow.
    updatedInput: input,
    updatedPermissions: [{ type: "setMode" as const, mode, destination: "session" as const }],
  };
}

import { type CommandParams, readCommand } from "./commands";
import { type ElicitationParams, type QuestionParams, readElicitation, readQuestions } from "./dialogues";
import { type PatchChange, readPatch } from "./patches";
import { type PermissionParams, readPermissions } from "./permissions";
import type { Prompt, PromptParams } from "./prompt";

/** Undefined for a request that is unknown, or that a card could not show in full. */
export async function readPrompt(
  method: string,
  params: PromptParams,
  findChanges: () => Promise<PatchChange[] | undefined>,
): Promise<Prompt | undefined> {
  switch (method) {
    case "item/commandExecution/requestApproval":
      return readCommand(params as CommandParams);
    case "item/fileChange/requestApproval":
      return readPatch(params, await findChanges());
    case "item/permissions/requestApproval":
      return readPermissions(params as PermissionParams);
    case "item/tool/requestUserInput":
      return readQuestions(params as QuestionParams);
    case "mcpServer/elicitation/request":
      return readElicitation(params as ElicitationParams);
    default:
      return undefined;
  }
}

import { isJsonObject, type JsonObject } from "@/core/wire/text";
import type { Prompt, PromptParams } from "./prompt";

export interface QuestionParams extends PromptParams {
  questions: JsonObject[];
}

export function readQuestions({ questions, itemId }: QuestionParams): Prompt {
  return {
    tool: "request_user_input",
    // A reviewer can always answer in their own words, so `isOther` says nothing.
    input: {
      questions: questions.map(({ isOther: _, options, ...rest }) => ({ ...rest, options: options ?? [] })),
    },
    callId: itemId,
    accept(answered) {
      if (!isJsonObject(answered?.answers)) return undefined;
      const answers = Object.entries(answered.answers).map(([id, answer]) => [id, { answers: [answer] }]);
      return { answers: Object.fromEntries(answers) };
    },
    decline: { answers: {} },
  };
}

export interface ElicitationParams extends PromptParams {
  serverName: string;
  mode: string;
  message: string;
  requestedSchema: unknown;
  _meta?: { codex_approval_kind?: string; tool_name?: string; tool_params?: JsonObject | null } | null;
}

const replyOf = (action: string, content: unknown = null) => ({ action, content, _meta: null });

/** Either Codex's own prompt for an MCP tool call, or that server's form. */
export function readElicitation(params: ElicitationParams): Prompt | undefined {
  const { serverName: server, message, requestedSchema, _meta: meta } = params;
  if (params.mode !== "form") return undefined;
  const decline = replyOf("decline");
  if (!meta?.codex_approval_kind) {
    return {
      tool: "mcp_elicitation",
      input: { server, message, requestedSchema },
      accept: (filled) => filled && replyOf("accept", filled.content),
      decline,
    };
  }
  if (meta.codex_approval_kind !== "mcp_tool_call" || !meta.tool_name) return undefined;
  return {
    tool: `mcp__${server}__${meta.tool_name}`,
    input: meta.tool_params ?? {},
    accept: () => replyOf("accept", {}),
    decline,
  };
}

import { MAX_NAME_LENGTH } from "../limits";
import type { Action, Call } from "./action";
import { familyOf, type KnownTool } from "./families";
import { placeOf } from "./paths";
import { parseCommand, parseMonitor, parseTerminalInput } from "./tools/command";
import { parsePlan, parseQuestions } from "./tools/dialogue";
import { parseApplyPatch, parseEdit, parseNotebookEdit, parseWrite } from "./tools/edit";
import { parseWebFetch } from "./tools/fetch";
import { parseForm } from "./tools/form";
import { MalformedInput, optionalText, type ToolParser } from "./tools/input";
import { parsePermissionRequest } from "./tools/permission";
import { parseGlob, parseGrep, readerOf } from "./tools/read";

function optionalName(value: unknown, field: string): string | undefined {
  const name = optionalText(value);
  if (name && name.length > MAX_NAME_LENGTH) throw new MalformedInput(`${field} must be a name`);
  return name;
}

const parseSubagent: ToolParser = ({ input }) => ({
  kind: "other",
  subject: optionalName(input.subagent_type, "subagent_type") ?? "general-purpose",
});

const PARSERS: Record<KnownTool, ToolParser> = {
  Bash: parseCommand,
  Monitor: parseMonitor,
  PowerShell: parseCommand,
  shell: parseCommand,
  shell_command: parseCommand,
  exec_command: parseCommand,
  write_stdin: parseTerminalInput,
  Edit: parseEdit,
  MultiEdit: parseEdit,
  Write: parseWrite,
  NotebookEdit: parseNotebookEdit,
  apply_patch: parseApplyPatch,
  Read: readerOf("file_path"),
  NotebookRead: readerOf("notebook_path"),
  LS: readerOf("path"),
  view_image: readerOf("path"),
  Grep: parseGrep,
  Glob: parseGlob,
  WebFetch: parseWebFetch,
  request_permissions: parsePermissionRequest,
  AskUserQuestion: parseQuestions,
  request_user_input: parseQuestions,
  mcp_elicitation: parseForm,
  ExitPlanMode: parsePlan,
  Agent: parseSubagent,
  Task: parseSubagent,
  Skill: ({ input }) => ({ kind: "other", subject: optionalName(input.skill, "skill")?.replace(/^\//, "") }),
};

function parseUnlisted({ tool, input }: Call): Action {
  const [prefix, server, ...name] = tool.split("__");
  if (prefix !== "mcp" || !server || name.length === 0) return { kind: "other" };
  return { kind: "mcp", server, name: name.join("__"), arguments: input };
}

/** What a call would do. Never throws: ill-formed input for a known tool is `other`, marked `malformed`. */
export function parseAction(call: Call): Action {
  try {
    return familyOf(call.tool) ? PARSERS[call.tool as KnownTool](call, placeOf(call)) : parseUnlisted(call);
  } catch (error) {
    return {
      kind: "other",
      malformed: error instanceof MalformedInput ? error.message : "it cannot be read",
    };
  }
}

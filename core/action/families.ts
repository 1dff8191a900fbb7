// The hook loads this on every call, so it names each parser and imports none.
import type { ParserName } from "./parse";

/** Tools that take the same input. At the gate, only the fields that are named here leave the agent's machine. */
interface Tools {
  names: string[];
  /** A function in the family's file in `tools/`. */
  parser: ParserName;
  /** The field that names a file or folder. */
  path?: string;
  /** The other fields that rules read. */
  reads?: string[];
  /** Texts that the parser requires and rules do not read. They are sent empty. */
  contents?: string[];
}

const COMMAND = ["command", "cmd", "workdir", "tty"];

const FAMILIES = {
  command: [
    {
      names: ["Bash", "PowerShell", "shell", "shell_command", "exec_command"],
      parser: "parseCommand",
      reads: COMMAND,
    },
    { names: ["Monitor"], parser: "parseMonitor", reads: COMMAND },
  ],
  terminal: [{ names: ["write_stdin"], parser: "parseTerminalInput", reads: ["chars", "cwd", "tty"] }],
  edit: [
    {
      names: ["Edit", "MultiEdit"],
      parser: "parseEdit",
      path: "file_path",
      contents: ["old_string", "new_string"],
    },
    { names: ["Write"], parser: "parseWrite", path: "file_path", contents: ["content"] },
    { names: ["NotebookEdit"], parser: "parseNotebookEdit", path: "notebook_path" },
    { names: ["apply_patch"], parser: "parseApplyPatch", reads: ["command"] },
  ],
  read: [
    { names: ["Read"], parser: "parseRead", path: "file_path" },
    { names: ["NotebookRead"], parser: "parseRead", path: "notebook_path" },
    { names: ["LS", "view_image"], parser: "parseRead", path: "path" },
    { names: ["Grep"], parser: "parseGrep", path: "path", reads: ["glob"] },
    { names: ["Glob"], parser: "parseGlob", path: "path", reads: ["pattern"] },
  ],
  fetch: [{ names: ["WebFetch"], parser: "parseWebFetch", reads: ["url"] }],
  permission: [{ names: ["request_permissions"], parser: "parsePermissionRequest", reads: ["permissions"] }],
  dialogue: [
    { names: ["AskUserQuestion", "request_user_input"], parser: "parseQuestions" },
    { names: ["mcp_elicitation"], parser: "parseForm" },
    { names: ["ExitPlanMode"], parser: "parsePlan" },
  ],
  delegation: [
    { names: ["Agent", "Task"], parser: "parseSubagent", reads: ["subagent_type"] },
    { names: ["Skill"], parser: "parseSkill", reads: ["skill"] },
  ],
} satisfies Record<string, Tools[]>;

type Family = keyof typeof FAMILIES;

/** The tools that rules understand, by name. */
export const knownTools = new Map<string, Tools & { family: Family }>();
for (const family of Object.keys(FAMILIES) as Family[]) {
  for (const tools of FAMILIES[family]) {
    for (const name of tools.names) knownTools.set(name, { ...tools, family });
  }
}

export const familyOf = (tool: string): Family | undefined => knownTools.get(tool)?.family;

/** Begins the name of a call that the ACP proxy could not match to a known tool. */
export const UNMATCHED_PREFIX = "acp_";

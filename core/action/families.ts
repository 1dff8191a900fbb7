const FAMILIES = {
  command: ["Bash", "Monitor", "PowerShell", "shell", "shell_command", "exec_command"],
  edit: ["Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch"],
  read: ["Read", "NotebookRead", "Grep", "Glob", "LS", "view_image"],
  fetch: ["WebFetch"],
  permission: ["request_permissions"],
  terminal: ["write_stdin"],
  dialogue: ["AskUserQuestion", "request_user_input", "mcp_elicitation", "ExitPlanMode"],
  delegation: ["Agent", "Task", "Skill"],
} as const;

type Family = keyof typeof FAMILIES;
export type KnownTool = (typeof FAMILIES)[Family][number];

const familyByTool = new Map<string, Family>(
  Object.entries(FAMILIES).flatMap(([family, tools]) =>
    tools.map((tool) => [tool, family as Family] as const),
  ),
);

export const familyOf = (tool: string): Family | undefined => familyByTool.get(tool);

/** Begins the name of a call that the ACP proxy could not match to a known tool. */
export const UNMATCHED_PREFIX = "acp_";

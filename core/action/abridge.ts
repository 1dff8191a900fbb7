// The hook loads this on every call, so it imports nothing heavy.
import type { FileChange } from "./action";
import { familyOf } from "./families";
import { parsePatch, patchInShell } from "./patch";

type Input = Record<string, unknown>;

const READ_BY_RULES = new Set([
  ...["command", "cmd", "workdir", "cwd", "tty", "chars", "url", "subagent_type", "skill"],
  ...["file_path", "notebook_path", "path", "glob"],
  ...["permissions", "additional_permissions", "sandbox_permissions", "dangerouslyDisableSandbox"],
]);
/** Only their shape matters: it tells a well-formed edit from an ill-formed one. */
const CONTENTS = new Set(["content", "old_string", "new_string"]);

function fileHeader(change: FileChange): string {
  if (change.kind !== "patch")
    return `*** ${change.kind === "delete" ? "Delete" : "Add"} File: ${change.path}`;
  return `*** Update File: ${change.path}${change.movedTo ? `\n*** Move to: ${change.movedTo}` : ""}`;
}

const headersOnly = (changes: FileChange[]): string =>
  ["*** Begin Patch", ...changes.map(fileHeader), "*** End Patch"].join("\n");

function abridgeCommand(tool: string, command: string): string {
  if (tool === "apply_patch") {
    const changes = parsePatch(command);
    return changes ? headersOnly(changes) : "";
  }
  const patch = tool !== "PowerShell" && patchInShell(command);
  if (!patch) return command;
  const move = patch.directory ? `cd ${patch.directory} && ` : "";
  return `${move}apply_patch <<'EOF'\n${headersOnly(patch.changes)}\nEOF`;
}

/** Only what rules read: no file contents, patch bodies, prompts or MCP arguments. */
export function abridge(tool: string, input: Input): Input {
  const kept: Input = {};
  const family = familyOf(tool);
  if (!family) return kept;
  for (const [key, value] of Object.entries(input)) {
    if (READ_BY_RULES.has(key) || (key === "pattern" && tool === "Glob")) kept[key] = value;
    else if (CONTENTS.has(key) && typeof value === "string") kept[key] = "";
  }
  if (Array.isArray(input.edits))
    kept.edits = input.edits.map((edit) => abridge(tool, { ...edit, edits: 0 }));
  if (typeof input.description === "string" && input.description.startsWith("network-access ")) {
    kept.description = input.description;
  } else if (typeof input.command === "string") kept.command = abridgeCommand(tool, input.command);
  if (family !== "command" && tool !== "apply_patch") delete kept.command;
  return kept;
}

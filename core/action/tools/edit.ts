import type { FileChange, Replacement } from "../action";
import { parsePatch } from "../patch";
import type { Place } from "../paths";
import {
  fieldsOf,
  MalformedInput,
  optionalText,
  requireList,
  requirePath,
  requireText,
  type ToolParser,
} from "./input";

function replacement(value: unknown): Replacement {
  const fields = fieldsOf(value);
  return {
    oldText: requireText(fields.old_string, "old_string"),
    newText: requireText(fields.new_string, "new_string"),
    replaceAll: fields.replace_all === true,
  };
}

export const parseEdit: ToolParser = ({ tool, input }, place) => {
  const path = requirePath(input.file_path, "file_path", place);
  const edits = tool === "MultiEdit" ? requireList(input.edits, "edits") : [input];
  return { kind: "edit", changes: [{ kind: "replace", path, replacements: edits.map(replacement) }] };
};

export const parseWrite: ToolParser = ({ input }, place) => {
  const path = requirePath(input.file_path, "file_path", place);
  return { kind: "edit", changes: [{ kind: "write", path, content: requireText(input.content, "content") }] };
};

export const parseNotebookEdit: ToolParser = ({ input }, place) => {
  const change: FileChange = {
    kind: "notebook",
    path: requirePath(input.notebook_path, "notebook_path", place),
    cellId: optionalText(input.cell_id),
    mode: optionalText(input.edit_mode) ?? "replace",
    source: optionalText(input.new_source) ?? "",
  };
  return { kind: "edit", changes: [change] };
};

export function resolveChanges(changes: FileChange[], place: Place, directory?: string): FileChange[] {
  const resolve = (path: string) => requirePath(path, "each file of a patch", place, directory);
  return changes.map((change) => ({
    ...change,
    path: resolve(change.path),
    ...(change.kind === "patch" && change.movedTo ? { movedTo: resolve(change.movedTo) } : {}),
  }));
}

export const parseApplyPatch: ToolParser = ({ input }, place) => {
  const changes = parsePatch(requireText(input.command, "command"));
  if (!changes) throw new MalformedInput("command must be a patch, within the limits on lines and files");
  return { kind: "edit", changes: resolveChanges(changes, place) };
};

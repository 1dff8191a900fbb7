import { DECISIONS, type Prompt, type PromptParams } from "./prompt";

export interface PatchChange {
  path: string;
  kind: { type: string; move_path?: string | null };
  /** An added file's content, or an update's hunks. */
  diff: string;
}

export interface PatchParams extends PromptParams {
  grantRoot?: string | null;
}

const linesOf = (text: string) => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

function sectionOf({ path, kind: { type, move_path: movedTo }, diff }: PatchChange): string[] | undefined {
  if (`${path}${movedTo}`.includes("\n")) return undefined;
  if (type === "add") return [`*** Add File: ${path}`, ...linesOf(diff).map((line) => `+${line}`)];
  if (type === "delete") return [`*** Delete File: ${path}`];
  if (type !== "update") return undefined;
  // Remarks such as "\ No newline at end of file" and "Moved to:" are no part of a hunk.
  const hunks = linesOf(diff)
    .filter((line) => /^[-+ @]/.test(line))
    .map((line) => (line.startsWith("@@") ? "@@" : line));
  return [`*** Update File: ${path}`, ...(movedTo ? [`*** Move to: ${movedTo}`] : []), ...hunks];
}

/** Writes the changes back as the patch that the model sent, which rules and cards read. */
export function readPatch(params: PatchParams, changes: PatchChange[] = []): Prompt | undefined {
  const sections = changes.map(sectionOf);
  if (sections.length === 0 || sections.includes(undefined)) return undefined;
  const command = ["*** Begin Patch", ...sections.flat(), "*** End Patch"].join("\n");
  return {
    ...DECISIONS,
    tool: "apply_patch",
    input: { command, grant_root: params.grantRoot ?? undefined },
    reason: params.reason ?? undefined,
    callId: params.itemId,
  };
}

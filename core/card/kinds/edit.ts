import { posix } from "node:path";
import type { Call, FileChange, Hunk, Replacement } from "../../action/action";
import { MAX_SUBMISSION_BYTES } from "../../limits";
import type { Line } from "../card";
import { diffLines, endingsNote } from "../diff";
import type { LayOut, Shape } from "../layout";
import { type LazyBlock, lazily } from "../lines";
import { linkNote, shortPath } from "../paths";
import { plural } from "../plural";

/** How much longer than its input a file may grow, through `replaceAll`, and still be shown. */
const MAX_GROWTH = 10;

interface Difference {
  lines: Iterable<Line>;
  note?: string;
}

const remark = (text: string): Line => ({ kind: "remark", text });

const between = (before: string, after: string): Difference => ({
  lines: diffLines(before, after),
  note: before === after ? "No change" : endingsNote(before, after),
});

/** Undefined unless the outcome is certain: the agent's tool may match more loosely than this does. */
function applyReplacements(original: string, replacements: Replacement[]): string | undefined {
  if (original.length * replacements.length > MAX_SUBMISSION_BYTES) return undefined;
  const maxLength =
    MAX_GROWTH * replacements.reduce((sum, { newText }) => sum + newText.length, original.length);
  let text = original;
  for (const { oldText, newText, replaceAll } of replacements) {
    const pieces = oldText ? text.split(oldText) : [];
    if (pieces.length < 2 || (pieces.length > 2 && !replaceAll)) return undefined;
    if (text.length + (pieces.length - 1) * newText.length > Math.min(maxLength, MAX_SUBMISSION_BYTES))
      return undefined;
    text = pieces.join(newText);
  }
  return text;
}

function replaced(replacements: Replacement[], current: string | null | undefined): Difference {
  const result = current ? applyReplacements(current, replacements) : undefined;
  if (current && result !== undefined) return between(current, result);
  const among = replacements.length;
  const parts = replacements.flatMap(({ oldText, newText, replaceAll }, index) => [
    among > 1 ? [remark(`Change ${index + 1}`)] : [],
    replaceAll ? [remark("Everywhere in the file")] : [],
    diffLines(`${oldText}\n`, `${newText}\n`, { numbered: false, among }),
  ]);
  const lines = lazily(function* () {
    for (const part of parts) yield* part;
  });
  return { lines };
}

const hunkLines = ({ heading, lines }: Hunk, index: number): Line[] =>
  heading || index > 0 ? [remark(`@@ ${heading ?? ""}`), ...lines] : lines;

function differenceOf(change: FileChange, current: string | null | undefined, call: Call): Difference {
  switch (change.kind) {
    case "write":
      if (typeof current === "string") return between(current, change.content);
      return {
        lines: diffLines("", change.content),
        note: current === null ? "New file" : "Replaces the whole file, if there is one",
      };
    case "replace":
      return replaced(change.replacements, current);
    case "patch":
      return {
        lines: change.hunks.flatMap(hunkLines),
        note: change.movedTo && `Moves to ${shortPath(change.movedTo, call)}`,
      };
    case "delete":
      return { lines: diffLines(current ?? "", ""), note: "Deletes the file" };
    case "notebook":
      return { lines: diffLines("", change.source), note: `Cell ${change.cellId ?? "1"}: ${change.mode}` };
  }
}

function changeBlock(change: FileChange, call: Call): LazyBlock {
  const { lines, note } = differenceOf(change, call.facts?.files?.[change.path], call);
  return {
    look: "diff",
    label: shortPath(change.path, call),
    note: [note, linkNote(change.path, call)].filter(Boolean).join(" · ") || undefined,
    language: posix.extname(change.path).slice(1).toLowerCase(),
    lines,
  };
}

const REPLACEMENT: Shape = { old_string: "string", new_string: "string", replace_all: "boolean" };

const shapes: Record<string, Shape> = {
  Edit: { file_path: "string", ...REPLACEMENT },
  MultiEdit: { file_path: "string", edits: [REPLACEMENT] },
  Write: { file_path: "string", content: "string" },
  NotebookEdit: { notebook_path: "string", cell_id: "string", edit_mode: "string", new_source: "string" },
};

const verbs = { write: "Write", replace: "Edit", patch: "Edit", delete: "Delete", notebook: "Edit" };

export const layOutEdit: LayOut<"edit"> = ({ changes }, call) => {
  const only = changes.length === 1 ? changes[0] : undefined;
  return {
    title: only ? `${verbs[only.kind]} a file` : `Change ${plural(changes.length, "file")}`,
    gist: changes.map(({ path }) => shortPath(path, call)).join(", "),
    blocks() {
      return changes.map((change) => changeBlock(change, call));
    },
    shows: shapes[call.tool] ?? { command: "string" },
  };
};

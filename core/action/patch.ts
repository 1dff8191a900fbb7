import { MAX_FILES } from "../limits";
import type { FileChange, Hunk } from "./action";

const HEADER = /^[\s\u0085]*\*\*\* (Add|Update|Delete) File: (.+)$/s;
/** A larger patch is not read, and so needs a person. */
const MAX_LINES = 100_000;
const MOVE = "*** Move to: ";
const LINE_KINDS: Record<string, Hunk["lines"][number]["kind"]> = {
  " ": "context",
  "+": "add",
  "-": "remove",
};

function startChange(verb: string, path: string): FileChange {
  if (verb === "Add") return { kind: "write", path, content: "" };
  return verb === "Update" ? { kind: "patch", path, hunks: [] } : { kind: "delete", path };
}

/** Adds one line of a file's section to its change, or says that it does not belong there. */
function addLine(change: FileChange, line: string): boolean {
  if (change.kind === "write" && line.startsWith("+")) {
    change.content += `${line.slice(1)}\n`;
    return true;
  }
  if (change.kind !== "patch") return line.trim() === "";
  if (line.startsWith(MOVE)) {
    if (change.movedTo !== undefined || change.hunks.length > 0) return false;
    change.movedTo = line.slice(MOVE.length).trim();
    return change.movedTo !== "";
  }
  if (line.startsWith("@@")) {
    change.hunks.push({ heading: line.slice(2).trim() || undefined, lines: [] });
    return true;
  }
  if (line.trim() === "*** End of File") {
    const hunk = change.hunks.at(-1);
    if (hunk) hunk.endsFile = true;
    return true;
  }
  const kind = LINE_KINDS[line[0] ?? " "];
  if (!kind) return false;
  if (change.hunks.length === 0) change.hunks.push({ lines: [] });
  change.hunks.at(-1)?.lines.push({ kind, text: line.slice(1) });
  return true;
}

/** Reads Codex's patch format, with paths as written. Undefined if the text is not such a patch. */
export function parsePatch(text: string): FileChange[] | undefined {
  const lines = text.trim().split("\n", MAX_LINES + 1);
  if (lines.length > MAX_LINES) return undefined;
  if (lines.shift()?.trim() !== "*** Begin Patch" || lines.pop()?.trim() !== "*** End Patch")
    return undefined;
  const changes: FileChange[] = [];
  for (const ended of lines) {
    const line = ended.endsWith("\r") ? ended.slice(0, -1) : ended;
    // Codex takes an indented header in some places, so one is never passed over as a line of context.
    const [, verb, path] = HEADER.exec(line.trimEnd()) ?? [];
    const current = changes.at(-1);
    if (verb && path) changes.push(startChange(verb, path));
    else if (!current || !addLine(current, line)) return undefined;
  }
  return changes.length > 0 && changes.length <= MAX_FILES ? changes : undefined;
}

const SHELL_OPENING = /^(?:cd +(\w[\w./-]*|\/[\w./-]*) *&& *)?apply_?patch +<< *(['"]?)(\w+)\2 *\n/;

/** The patch in a command that is nothing but `[cd DIR &&] apply_patch <<EOF … EOF`. */
export function patchInShell(command: string): { changes: FileChange[]; directory?: string } | undefined {
  const opening = SHELL_OPENING.exec(command);
  if (!opening) return undefined;
  const [head, directory, quote, delimiter] = opening;
  const rest = `${command.slice(head.length).trimEnd()}\n`;
  const closing = `\n${delimiter}\n`;
  const end = rest.indexOf(closing);
  if (end === -1 || end + closing.length !== rest.length) return undefined;
  const body = rest.slice(0, end);
  const changes = quote || !/[$`\\]/.test(body) ? parsePatch(body) : undefined;
  return changes && { changes, directory };
}

import type { Hunk } from "../action/action";

/** Models copy lines imperfectly. Each reading is tried only where the stricter ones find nothing. */
const READINGS = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

function find(lines: string[], wanted: string[], from: number, atEnd = false): number | undefined {
  const last = lines.length - wanted.length;
  for (const read of READINGS) {
    for (let start = atEnd ? Math.max(from, last) : from; start <= last; start++) {
      if (wanted.every((text, offset) => read(lines[start + offset] ?? "") === read(text))) return start;
    }
  }
  return undefined;
}

/** The text after the hunks of a Codex patch. Lines that they leave keep their bytes. Throws if one does not fit. */
export function applyHunks(text: string, hunks: Hunk[]): string {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const whole = text.slice(mark.length).match(/[^\n]*\n|[^\n]+/g) ?? [];
  const lines = whole.map((line) => line.replace(/\r?\n$/, ""));
  const newline = whole[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const result: string[][] = [];
  let position = 0;

  for (const { heading, lines: changes, endsFile } of hunks) {
    const headingAt = heading === undefined ? position - 1 : find(lines, [heading], position);
    if (headingAt === undefined) throw new Error(`this line was not found:\n${heading}`);
    const old = changes.filter(({ kind }) => kind !== "add").map((line) => line.text);
    // As in Codex, lines that are added with no context go at the end of the file.
    const start = old.length === 0 ? lines.length : find(lines, old, headingAt + 1, endsFile);
    if (start === undefined) throw new Error(`these lines were not found:\n${old.join("\n")}`);

    result.push(whole.slice(position, start));
    position = start;
    for (const { kind, text } of changes) {
      if (kind === "add") result.push([text + newline]);
      if (kind === "context") result.push(whole.slice(position, position + 1));
      if (kind !== "add") position++;
    }
  }

  const kept = [...result, whole.slice(position)].flat();
  const ended = kept.map((line, index) =>
    line.endsWith("\n") || index === kept.length - 1 ? line : line + newline,
  );
  return mark + ended.join("");
}

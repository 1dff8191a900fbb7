import { Lines } from "@/components/card/lines";
import { diffLines, foldUnchanged } from "@/core/card/diff";
import { markHidden } from "@/core/card/marks";
import { editable } from "./draft";

const comparable = (text: string) => markHidden(editable(text)).replace(/([^\n])$/, "$1\n");

export function Changes({ label, before, after }: { label: string; before: string; after: string }) {
  const lines = [...diffLines(comparable(before), comparable(after))];
  if (lines.every(({ kind }) => kind === "context")) return <p className="text-muted">No line differs.</p>;
  const folded = [...foldUnchanged(lines)];
  return (
    <figure
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
      tabIndex={0}
      className="max-h-72 overflow-y-auto rounded-lg border font-mono text-xs/5"
    >
      <Lines lines={folded} start={0} end={folded.length} numbered />
    </figure>
  );
}

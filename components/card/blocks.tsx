// biome-ignore-all lint/suspicious/noArrayIndexKey: blocks never move
import { clsx } from "clsx";
import { memo, startTransition, useEffect, useMemo, useState } from "react";
import type { Block } from "@/core/card/card";
import { Lines } from "./lines";
import { Marked } from "./marked";

// A long text is drawn a stretch at a time, so that the page keeps answering taps meanwhile.
const STRETCH_LINES = 100;
const STRETCH_CHARACTERS = 10_000;
const STRETCHES_AT_FIRST = 4;

/** Where each stretch ends. A block with no lines has one, so that it takes its turn too. */
function stretchEnds({ lines }: Block): number[] {
  const ends: number[] = [];
  let characters = 0;
  lines.forEach(({ text }, index) => {
    if (characters > STRETCH_CHARACTERS || index - (ends.at(-1) ?? 0) === STRETCH_LINES) {
      ends.push(index);
      characters = 0;
    }
    characters += text.length;
  });
  return [...ends, lines.length];
}

const looks: Record<Block["look"], string> = {
  code: "rounded-lg bg-sunken py-2.5 font-mono text-[13px]/5",
  diff: "font-mono text-xs/5 break-all",
  prose: "-mx-3",
  headline: "-mx-3 font-mono text-base font-semibold",
};

const BlockView = memo(function BlockView({
  block,
  ends,
  drawn,
}: {
  block: Block;
  ends: number[];
  drawn: number;
}) {
  const { look, label, note, lines } = block;
  const numbered = lines.some(({ number }) => number !== undefined);
  const isDiff = look === "diff";
  return (
    <div className={clsx(isDiff && "overflow-hidden rounded-lg border")}>
      {label && (
        <p className={isDiff ? "border-b bg-sunken px-3 py-2 text-xs" : "mb-1 text-xs text-muted"}>
          <span className={clsx("as-written", isDiff && "mr-2 font-mono font-semibold")}>
            <Marked text={label} />
          </span>{" "}
          {isDiff && note && (
            <span className="text-muted">
              <Marked text={note} />
            </span>
          )}
        </p>
      )}
      {lines.length > 0 && (
        <div className={looks[look]}>
          {ends.slice(0, drawn).map((end, index) => (
            <Lines key={end} lines={lines} start={ends[index - 1] ?? 0} end={end} numbered={numbered} />
          ))}
        </div>
      )}
      {!isDiff && note && (
        <p className="mt-1 text-xs text-muted">
          <Marked text={note} />
        </p>
      )}
    </div>
  );
});

export function Blocks({ blocks }: { blocks: Block[] }) {
  const stretches = useMemo(() => blocks.map(stretchEnds), [blocks]);
  const total = stretches.reduce((sum, ends) => sum + ends.length, 0);
  const [drawn, setDrawn] = useState(STRETCHES_AT_FIRST);

  useEffect(() => {
    if (drawn < total) startTransition(() => setDrawn(drawn + 2));
  }, [drawn, total]);

  let left = drawn;
  return (
    <div aria-busy={drawn < total} className="space-y-3">
      {blocks.map((block, index) => {
        const ends = stretches[index] ?? [];
        const share = Math.min(left, ends.length);
        left -= share;
        return share > 0 && <BlockView key={index} block={block} ends={ends} drawn={share} />;
      })}
    </div>
  );
}

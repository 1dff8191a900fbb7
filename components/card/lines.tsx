// biome-ignore-all lint/suspicious/noArrayIndexKey: lines and tokens never move
import { clsx } from "clsx";
import { memo } from "react";
import type { Line, TokenStyle } from "@/core/card/card";
import { Marked } from "./marked";

const tokenLooks: Record<TokenStyle, string> = {
  keyword: "text-code-keyword",
  string: "text-code-string",
  literal: "text-code-literal",
  name: "font-semibold",
  comment: "text-muted",
};

const changes = {
  add: { sign: "+", look: "bg-success-soft", Tag: "ins" },
  remove: { sign: "−", look: "bg-danger-soft", Tag: "del" },
  context: { sign: "", look: "", Tag: "span" },
} as const;

function LineText({ line }: { line: Line }) {
  if (!line.tokens) return <Marked text={line.text} />;
  return line.tokens.map(({ text, style, changed }, index) =>
    style || changed ? (
      <span
        key={index}
        className={clsx(
          style && tokenLooks[style],
          changed && (line.kind === "add" ? "bg-success/15" : "bg-danger/15"),
        )}
      >
        <Marked text={text} />
      </span>
    ) : (
      <Marked key={index} text={text} />
    ),
  );
}

function LineRow({ line, numbered }: { line: Line; numbered: boolean }) {
  if (line.kind === "remark") {
    return (
      <div className="bg-sunken px-3 py-0.5 font-sans text-xs/5 text-muted">
        <Marked text={line.text} />
      </div>
    );
  }
  const { sign, look, Tag } = changes[line.kind ?? "context"];
  // The gutter is drawn by the style sheet, so that it is not copied with the text.
  return (
    <div className={clsx("flex min-h-lh px-3", look)}>
      {numbered && (
        <span data-text={line.number} className="gutter mr-2 -ml-2 min-w-7 text-right text-[11px]/5" />
      )}
      {line.kind && <span data-text={sign} className="gutter w-3.5" />}
      <Tag className="as-written min-w-0 flex-1 no-underline">
        <LineText line={line} />
      </Tag>
    </div>
  );
}

interface Props {
  lines: Line[];
  start: number;
  end: number;
  numbered: boolean;
}

/** A stretch of a block. The browser lays out later stretches only as they come near the screen. */
export const Lines = memo(function Lines({ lines, start, end, numbered }: Props) {
  return (
    <div className={start > 0 ? "drawn-when-near" : undefined}>
      {lines.slice(start, end).map((line, index) => (
        <LineRow key={index} line={line} numbered={numbered} />
      ))}
    </div>
  );
});

import type { Block, Content } from "@/core/card/card";
import { foldUnchanged } from "@/core/card/diff";
import { emphasiseChanges } from "@/core/card/emphasis";
import { allBlocks } from "@/core/card/lay-out";
import { textBlock } from "@/core/card/layout";
import { pagesOf, previewOf } from "@/core/card/pages";
import { Problem } from "@/core/problem";
import { couldRun } from "@/server/secrets/could-run";
import { findSecrets } from "@/server/secrets/find";
import { showable, showableLine } from "@/server/secrets/mask";
import type { Examined } from "./examine";
import { highlight } from "./highlight";
import { SENTENCE_LENGTH } from "./summary";

const MAX_CAPTION_LENGTH = 10_000;

export interface View {
  /** Without one, a preview. */
  page?: number;
  unfold?: boolean;
  reveal?: boolean;
}

const caption = (text: string | undefined) => text && showableLine(text, MAX_CAPTION_LENGTH);

/** A block's lines are searched together, since a private key spans many. */
function makeShowable(block: Block, { reveal, unfold }: View) {
  const text = block.lines.map((line) => line.text).join("\n");
  const secrets = reveal ? [] : findSecrets(text);
  const texts = showable(text, secrets).split("\n");
  if (texts.length > Math.max(1, block.lines.length))
    throw new Error("Bug: a line of a card holds a line break.");
  const all = block.lines.map((line, index) => ({ ...line, text: texts[index] ?? "" }));
  const lines = unfold ? all : foldUnchanged(all);
  const masks = secrets.length > 0 && lines.some((line) => line.text.includes("⟦secret⟧"));
  return {
    block: { ...block, label: caption(block.label), note: caption(block.note), lines },
    folds: lines.length < all.length,
    masks,
    masksCode: masks && block.runs === true && secrets.some((secret) => couldRun(text, secret)),
  };
}

function blocksOf({ layout, claim, record: { submission } }: Examined): Block[] {
  return [
    ...allBlocks(layout, submission),
    ...(claim.length > SENTENCE_LENGTH ? textBlock("prose", "The agent's claim, in full", claim) : []),
  ];
}

function select(blocks: Block[], page: number | undefined) {
  if (page === undefined) {
    const preview = previewOf(blocks);
    // Its pages are counted once one is opened.
    return { blocks: preview.blocks, page: preview.whole ? 1 : undefined, pageCount: 1 };
  }
  const pages = pagesOf(blocks);
  const selected = pages[page - 1];
  if (!selected) throw new Problem("invalid", `page: must be at most ${pages.length}`);
  return { blocks: selected, page, pageCount: pages.length };
}

export function contentOf(examined: Examined, view: View): Content {
  const made = blocksOf(examined).map((block) => makeShowable(block, view));
  const selection = select(
    made.map(({ block }) => block),
    view.page,
  );
  const masks = made.some(({ masks }) => masks);
  const mustReveal = masks && (examined.runsUnseenCode || made.some(({ masksCode }) => masksCode));
  return {
    ...selection,
    blocks: highlight(selection.blocks).map((block) => ({ ...block, lines: emphasiseChanges(block.lines) })),
    lineCount: made.reduce((sum, { block }) => sum + block.lines.length, 0),
    foldsUnchangedLines: made.some(({ folds }) => folds),
    secrets: view.reveal ? "revealed" : mustReveal ? "must-reveal" : masks ? "masked" : "none",
  };
}

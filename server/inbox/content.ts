import type { Block, Content } from "@/core/card/card";
import { foldUnchanged } from "@/core/card/diff";
import { emphasiseChanges } from "@/core/card/emphasis";
import { allBlocks } from "@/core/card/lay-out";
import { textBlock } from "@/core/card/layout";
import { openingOf, pagesOf, previewOf } from "@/core/card/pages";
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
    masksCode: masks && block.runs === true && couldRun(text, secrets),
  };
}

function blocksOf({ layout, claim, record: { submission } }: Examined): Block[] {
  return [
    ...allBlocks(layout, submission),
    ...(claim.length > SENTENCE_LENGTH ? textBlock("prose", "The agent's claim, in full", claim) : []),
  ];
}

function describe(made: ReturnType<typeof makeShowable>[], examined: Examined, { reveal }: View) {
  const masks = made.some(({ masks }) => masks);
  const mustReveal = masks && (examined.runsUnseenCode || made.some(({ masksCode }) => masksCode));
  const secrets: Content["secrets"] = mustReveal ? "must-reveal" : masks ? "masked" : "none";
  return {
    foldsUnchangedLines: made.some(({ folds }) => folds),
    secrets: reveal ? "revealed" : secrets,
  } as const;
}

/** Only what a preview could show is worked on, since every open inbox asks for previews. */
function previewContent(blocks: Block[], view: View) {
  const opening = openingOf(blocks);
  const made = opening.blocks.map((block) => makeShowable(block, view));
  const preview = previewOf(made.map(({ block }) => block));
  // Its pages are counted once one is opened.
  return { made, shown: preview.blocks, page: opening.whole && preview.whole ? 1 : undefined, pageCount: 1 };
}

function pageContent(blocks: Block[], view: View, page: number) {
  const made = blocks.map((block) => makeShowable(block, view));
  const pages = pagesOf(made.map(({ block }) => block));
  const shown = pages[page - 1];
  if (!shown) throw new Problem("invalid", `page: must be at most ${pages.length}`);
  return { made, shown, page, pageCount: pages.length };
}

export function contentOf(examined: Examined, view: View): Content {
  const blocks = blocksOf(examined);
  const { made, shown, page, pageCount } = view.page
    ? pageContent(blocks, view, view.page)
    : previewContent(blocks, view);
  return {
    ...describe(made, examined, view),
    blocks: highlight(shown).map((block) => ({ ...block, lines: emphasiseChanges(block.lines) })),
    page,
    pageCount,
    lineCount: blocks.reduce((sum, { lines }) => sum + lines.length, 0),
  };
}

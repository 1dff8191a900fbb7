import type { Action, Call } from "../action/action";
import type { Block, Line } from "./card";
import { type LazyBlock, lazily, splitLines } from "./lines";

/** Which of an input's values a layout shows: each leaf names the type that it shows there. */
export type Shape = "string" | "boolean" | [Shape] | { [key: string]: Shape };

/** How one kind of action is shown. Its text is still raw. */
export interface Layout {
  title: string;
  gist: string;
  /** Made on demand, since a list of requests needs none. */
  blocks(): LazyBlock[];
  claim?: string;
  /** Whatever else the input holds is listed after the blocks. */
  shows: Shape | "everything";
}

export type LayOut<Kind extends Action["kind"]> = (
  action: Extract<Action, { kind: Kind }>,
  call: Call,
) => Layout;

export type LayOutTool = (call: Call) => Layout;

/** Numbered when there are several, so that a wrapped line cannot pass for two. */
export const linesOf = (whole: string, numbered = whole.includes("\n")): Iterable<Line> =>
  lazily(function* () {
    let number = 0;
    for (const text of splitLines(whole)) yield numbered ? { text, number: ++number } : { text };
  });

/** No block at all where there is no text. */
export const textBlock = (
  look: Block["look"],
  label: string | undefined,
  text: string | undefined,
): LazyBlock[] =>
  text ? [{ look, label, lines: look === "code" ? linesOf(text) : linesOf(text, false) }] : [];

import type { Action, Call } from "../action/action";
import type { Block, Line } from "./card";

/** Which of an input's values a layout shows: each leaf names the type that it shows there. */
export type Shape = "string" | "boolean" | [Shape] | { [key: string]: Shape };

/** How one kind of action is shown. Its text is still raw. */
export interface Layout {
  title: string;
  gist: string;
  /** Made on demand, since a list of requests needs none. */
  blocks(): Block[];
  claim?: string;
  /** Whatever else the input holds is listed after the blocks. */
  shows: Shape | "everything";
}

export type LayOut<Kind extends Action["kind"]> = (
  action: Extract<Action, { kind: Kind }>,
  call: Call,
) => Layout;

/** Numbered when there are several, so that a wrapped line cannot pass for two. */
export function linesOf(text: string): Line[] {
  const lines = text.split("\n");
  return lines.length === 1 ? [{ text }] : lines.map((text, index) => ({ text, number: index + 1 }));
}

/** No block at all where there is no text. */
export function textBlock(look: Block["look"], label: string | undefined, text: string | undefined): Block[] {
  if (!text) return [];
  return [
    { look, label, lines: look === "code" ? linesOf(text) : text.split("\n").map((text) => ({ text })) },
  ];
}

import { needsAnswer } from "../answer/answerable";
import type { Block, Line } from "../card/card";
import { MARK } from "../card/marks";
import type { Subject } from "./message";

// About what a chat program shows before it folds a message.
const MAX_LENGTH = 1500;
const MAX_LINES = 20;

export interface Passage {
  caption: string;
  text: string;
}

const SIGNS = { add: "+ ", remove: "- ", context: "  ", remark: "@ " };

/** Lines are signed or numbered, so that a wrapped one cannot pass for two. */
function lineOf({ kind, number, text }: Line): string {
  if (kind) return SIGNS[kind] + text;
  return number === undefined ? text : `${number} │ ${text}`;
}

const passageOf = ({ label, note, lines }: Block): Passage => ({
  caption: [label, note].filter(Boolean).join(" · "),
  text: lines.map(lineOf).join("\n"),
});

/** A card's whole content, unless it is too long for a message. */
export function inFull({ card: { content } }: Subject): Passage[] | undefined {
  const passages = content.blocks.map(passageOf);
  const all = passages.flatMap(({ caption, text }) => [caption, text].filter(Boolean)).join("\n");
  const fits = all.length <= MAX_LENGTH && all.split("\n").length <= MAX_LINES;
  return fits && content.page === content.pageCount ? passages : undefined;
}

/** Why a message must not offer Allow, if there is a reason. */
export function whyNotAllowable(subject: Subject): string | undefined {
  const { card, needsPasskey } = subject;
  if (card.risk === "high") return "It is high risk.";
  if (needsPasskey) return "It needs your passkey.";
  if (needsAnswer(card.kind)) return "It asks a question.";
  const passages = inFull(subject);
  if (!passages) return "It is too long to show here in full.";
  const marked = passages.some(({ caption, text }) => MARK.test(caption + text));
  if (marked || card.content.secrets !== "none") return "It holds a secret or hidden characters.";
  return undefined;
}

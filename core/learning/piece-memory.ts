import type { Context, Judgement, Recall } from "../rules/judge/judgement";
import { judgeStep } from "../rules/judge/script";
import { Budget } from "../rules/rule";
import { analyse } from "../shell/analyse";
import { flatten, type Step } from "../shell/steps";
import { remember } from "./remember";

const JOINTS = /(?: 2>&1)?(?: && | \| )/;
/** Its quotes are closed, and it has no syntax that could reach into the next piece. */
const PLAIN = /^(?:[\w ./:=@%+,*-]|2>&1|'[^']*'|"[^"$`\\]*\$?")+$/;
// Far enough below the analyser's limits that pieces cannot pass one together.
const MAX_COMMAND_LENGTH = 500;
const MAX_NESTED_STEPS = 4;
/** About what a remembered piece takes beside its text, in bytes. */
const PIECE_SIZE = 500;

interface Piece {
  /** Absent for a piece that can only be judged within its command. */
  parts?: Judgement[];
  work: number;
}

/** The one step of a piece that means the same whatever comes before or after it. */
function loneStep(text: string, directory: string, { place }: Context): Step | undefined {
  if (!PLAIN.test(text)) return undefined;
  const { steps, values, inputs, unreadable, affectsOthers } = analyse(text, place, directory);
  const [step] = steps;
  if (unreadable || affectsOthers || values.length + inputs.length > 0 || steps.length > 1) return undefined;
  return step?.span?.start === 0 && flatten(steps).length <= MAX_NESTED_STEPS ? step : undefined;
}

function judgePiece(text: string, directory: string, context: Context): Piece {
  const step = loneStep(text, directory, context);
  const budget = new Budget();
  try {
    return { parts: step && judgeStep(step, "posix", { ...context, budget }), work: budget.spent };
  } catch {
    // Judged with its whole command, it fails again, and that is dealt with.
    return { work: 0 };
  }
}

/** Whoever gets a judgement goes on to add to it. */
const copyOf = ({ text, note, cover, matched, possible, marks }: Judgement): Judgement => ({
  text,
  span: undefined,
  note,
  cover,
  matched: matched.slice(),
  possible: possible.slice(),
  marks: marks.slice(),
});

/**
 * Agents join the same few commands in ever new ways. This judges each piece of a plain list or pipeline once,
 * for one set of rules in one setting, and remembers it for as long as there is room. It gives no spans.
 */
export function pieceMemory(takeRoom: (size: number) => boolean): Recall {
  const byDirectory = new Map<string, Map<string, Piece>>();
  return ({ command, directory }, context) => {
    const namesCompounds = context.restricting.some(({ compounds }) => compounds.length > 0);
    if (namesCompounds || command.length > MAX_COMMAND_LENGTH) return undefined;
    const pieces = remember(byDirectory, directory, () => new Map<string, Piece>());
    const parts: Judgement[] = [];
    let work = 0;
    for (const text of command.split(JOINTS)) {
      const known = pieces.get(text);
      const piece = known ?? judgePiece(text, directory, context);
      if (!known && takeRoom(text.length + PIECE_SIZE)) pieces.set(text, piece);
      if (!piece.parts) return undefined;
      for (const part of piece.parts) parts.push(copyOf(part));
      work += piece.work;
    }
    if (!context.budget.has(work)) return undefined;
    context.budget.spend(work);
    return parts;
  };
}

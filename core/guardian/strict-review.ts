import type { Ruling } from "@/core/rules/ruling";

export interface StrictReview {
  untilTurnEnds: boolean;
  startedBy: string;
}

export function underStrictReview(ruling: Ruling, { startedBy }: StrictReview): Ruling {
  if (ruling.asking !== "allow") return ruling;
  const explanation = `${ruling.cause.explanation} But ${startedBy} has put this session under strict review.`;
  return {
    ...ruling,
    decision: "ask",
    asking: "open",
    cause: { stage: "mode", name: "strict review", explanation },
  };
}

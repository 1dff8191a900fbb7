import type { ReviewRequirement, RuleMatch } from "./ruling";
import type { Target } from "./target";

/** A rule of either syntax, from any layer. */
export interface Rule<About extends Target = Target> {
  match: RuleMatch;
  target: About;
  review?: ReviewRequirement;
}

const MAX_WORK = 1_500_000;

/** Bounds the matching done for one call, since long input and many rules multiply. */
export class Budget {
  private left = MAX_WORK;

  spend(work: number): void {
    this.left -= work;
    if (this.left < 0) throw new OverBudget();
  }
}

export class OverBudget extends Error {}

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
  spent = 0;

  has(work: number): boolean {
    return this.spent + work <= MAX_WORK;
  }

  spend(work: number): void {
    this.spent += work;
    if (this.spent > MAX_WORK) throw new OverBudget();
  }
}

export class OverBudget extends Error {}

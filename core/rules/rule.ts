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

  constructor(private readonly limit = MAX_WORK) {}

  has(work: number): boolean {
    return this.spent + work <= this.limit;
  }

  spend(work: number): void {
    this.spent += work;
    if (this.spent > this.limit) throw new OverBudget();
  }
}

export class OverBudget extends Error {}

import type { Call } from "../action/action";
import type { Layer, Rules } from "../rules/compile";
import type { Moment } from "../wire/submission";

/** A call from the server's history or from an agent's transcript. */
export interface PastCall {
  call: Call;
  moment: Moment;
  /** It waited for a person. */
  prompted: boolean;
  /**
   * `approved`: by a person. `refused`: by a person, a hook or the guardian, all of which an allow rule
   * would get round.
   */
  outcome: "approved" | "refused" | "allowed" | "denied" | "unanswered";
  /** The policy that would bind it today. */
  policy: { layers: Layer[]; rules: Rules };
  machine?: string;
}

/** Called between small pieces of long work, so that a server can let other work in. */
export type Pause = () => Promise<void> | undefined;

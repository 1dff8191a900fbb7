import type { Facts, Submission } from "@/core/wire/submission";
import type { JsonObject } from "@/core/wire/text";

/** One of Codex's requests to its clients, in Countersign's terms. */
export interface Prompt extends Pick<Submission, "tool" | "input" | "reason" | "callId"> {
  cwd?: string;
  facts?: Pick<Facts, "leavesSandbox" | "tty" | "takesUpdatedInput">;
  /** The reply to an allow. Undefined if the reviewer's answer is needed and missing. */
  accept(updatedInput: JsonObject | undefined): object | undefined;
  decline: object;
  /** The reply that ends the turn, where there is one. */
  cancel?: object;
}

/** What every request carries. */
export interface PromptParams {
  threadId: string;
  turnId?: string | null;
  itemId?: string;
  reason?: string | null;
}

/** Always "once": what Codex remembered by itself would never reach the audit log. */
export const DECISIONS = {
  accept: () => ({ decision: "accept" }),
  decline: { decision: "decline" },
  cancel: { decision: "cancel" },
};

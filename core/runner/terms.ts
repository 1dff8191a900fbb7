import { SANDBOX_MODES } from "../policy/choices";
import type { ApprovalPolicy, SandboxMode } from "../policy/schema";
import type { Settings } from "../rules/settings";

/** What the caller adds to the team's policy. */
export interface Tightening {
  approvalPolicy?: ApprovalPolicy;
  sandbox?: SandboxMode;
  denyRead?: string[];
}

/** The terms on which commands run. */
export interface Terms {
  /** False under `never`. */
  mayAsk: boolean;
  /** `untrusted`: whatever no rule allows needs approval. */
  asksFirst: boolean;
  /** After a block, people are asked whether to run the command again outside the sandbox. */
  offersRetry: boolean;
  /** The granular switch `sandbox_approval`. */
  mayAskToLeave: boolean;
  sandbox: Settings["sandbox"];
}

/** The approval policies have no one order of strictness, so each of their traits is tightened by itself. */
export function termsOf(team: Settings, own: Tightening = {}): Terms {
  const policies = [team.approvalPolicy, own.approvalPolicy ?? team.approvalPolicy];
  const mode = SANDBOX_MODES.find((each) => each === team.sandbox.mode || each === own.sandbox);
  return {
    mayAsk: !policies.includes("never"),
    asksFirst: policies.includes("untrusted"),
    offersRetry: policies.every((policy) => policy === "untrusted" || policy === "on-failure"),
    mayAskToLeave: team.granular.sandbox_approval,
    sandbox: {
      mode: mode ?? team.sandbox.mode,
      writableRoots: team.sandbox.writableRoots,
      denyRead: [...team.sandbox.denyRead, ...(own.denyRead ?? [])],
    },
  };
}

/** Only a sandbox can keep a path unread. */
export const mustStayInside = ({ sandbox }: Terms): boolean => sandbox.denyRead.length > 0;

/** What runs outside must be in the audit log, which an outage puts out of reach. */
export function duringOutage(terms: Terms): Terms {
  const mode = terms.sandbox.mode === "danger-full-access" ? "workspace-write" : terms.sandbox.mode;
  return { ...terms, offersRetry: false, sandbox: { ...terms.sandbox, mode } };
}

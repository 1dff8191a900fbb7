import { APPROVAL_POLICIES, MODES, SANDBOX_MODES } from "@/core/policy/choices";
import type { Layer } from "@/core/rules/settings";
import type { Client } from "./client";
import { unreadable } from "./replies";

export interface TeamRules {
  tag: string;
  /** The name that a layer limited to certain machines is compared with. */
  machine?: string;
  hasHooks?: boolean;
  layers: Layer[];
}

const LAYER_KINDS: Layer["kind"][] = ["organisation", "team", "repository"];

const knownOrStrictest = <Choice>(choices: readonly Choice[], value: Choice | undefined) =>
  value === undefined || choices.includes(value) ? value : choices[0];

/** A newer server may name what this release has never heard of, which must not loosen anything. */
function cautiously({ kind, version, policy }: Layer): Layer {
  const isKnown = LAYER_KINDS.includes(kind);
  return {
    kind: isKnown ? kind : "team",
    version,
    policy: {
      ...policy,
      // A layer that leaves this machine out can only tighten.
      machines: isKnown ? policy.machines : [],
      mode: knownOrStrictest(MODES, policy.mode),
      approvalPolicy: knownOrStrictest(APPROVAL_POLICIES, policy.approvalPolicy),
      sandbox: { ...policy.sandbox, mode: knownOrStrictest(SANDBOX_MODES, policy.sandbox?.mode) },
    },
  };
}

export async function fetchRules(client: Client, repository?: string): Promise<TeamRules> {
  const query = repository ? `?repository=${encodeURIComponent(repository)}` : "";
  const rules = (await client.call(`/agent/rules${query}`)) as TeamRules | undefined;
  if (!Array.isArray(rules?.layers)) throw unreadable();
  return { ...rules, layers: rules.layers.map(cautiously) };
}

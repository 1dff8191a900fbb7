import { DEFAULT_DEADLINE_SECONDS } from "../limits";
import { APPROVAL_POLICIES, GUARDIAN_MODES, MODES, SANDBOX_MODES } from "../policy/choices";
import type {
  ApprovalPolicy,
  Granular,
  GuardianMode,
  Hook,
  Mode,
  Policy,
  SandboxMode,
} from "../policy/schema";

export interface Layer {
  kind: "organisation" | "team" | "repository";
  version: number;
  policy: Policy;
}

/** What the layers say together, apart from their rules. */
export interface Settings {
  mode: Mode;
  /** `cannotAllow`: its layer leaves this machine out. */
  hooks: (Hook & { layer: Layer["kind"]; cannotAllow?: boolean })[];
  guardian: { mode: GuardianMode; instructions: string };
  deadlineSeconds: number;
  observe: boolean;
  granular: Granular;
  approvalPolicy: ApprovalPolicy;
  sandbox: { mode: SandboxMode; writableRoots: string[]; denyRead: string[] };
}

const strictest = <Choice>(
  choices: readonly Choice[],
  stated: (Choice | undefined)[],
  fallback: Choice,
): Choice => choices.find((choice) => stated.includes(choice)) ?? fallback;

const restricts = ({ permissions, reviews, execpolicy }: Policy): boolean =>
  Boolean(permissions?.deny?.length || permissions?.ask?.length || reviews?.length || execpolicy?.trim());

/** A layer inherits `observe` from above. One layer that enforces keeps the gate shut for all. */
function observes(policies: Policy[]): boolean {
  let observing = false;
  for (const policy of policies) {
    observing = policy.observe ?? observing;
    if (policy.observe === false || (!observing && restricts(policy))) return false;
  }
  return observing;
}

function mergeSandbox(policies: Policy[]): Settings["sandbox"] {
  const stated = policies.map(({ sandbox }) => sandbox ?? {});
  const [roots = [], ...otherRoots] = stated.flatMap(({ writableRoots }) =>
    writableRoots ? [writableRoots] : [],
  );
  return {
    mode: strictest(
      SANDBOX_MODES,
      stated.map(({ mode }) => mode),
      "workspace-write",
    ),
    writableRoots: roots.filter((root) => otherRoots.every((others) => others.includes(root))),
    denyRead: [...new Set(stated.flatMap(({ denyRead }) => denyRead ?? []))],
  };
}

/** The strictest stated value wins. Layers come in order, the organisation's first. */
export function mergeSettings(layers: Layer[]): Settings {
  const policies = layers.map(({ policy }) => policy);
  const mode = strictest(
    MODES,
    policies.map((policy) => policy.mode),
    "default",
  );
  const guardianModes = policies.map((policy) =>
    mode === "auto" && policy.mode === "auto" ? "on" : policy.guardian?.mode,
  );
  const deadlines = policies.flatMap(({ deadlineSeconds }) => deadlineSeconds ?? []);
  const isOn = (name: keyof Granular) => policies.every(({ granular }) => granular?.[name] !== false);
  return {
    mode,
    hooks: layers.flatMap(({ kind, policy }) =>
      (policy.hooks ?? []).map((hook) => ({ ...hook, layer: kind })),
    ),
    guardian: {
      mode: strictest(GUARDIAN_MODES, guardianModes, "off"),
      instructions: policies.flatMap(({ guardian }) => guardian?.instructions || []).join("\n\n"),
    },
    deadlineSeconds: deadlines.length > 0 ? Math.min(...deadlines) : DEFAULT_DEADLINE_SECONDS,
    observe: observes(policies),
    granular: {
      sandbox_approval: isOn("sandbox_approval"),
      rules: isOn("rules"),
      skill_approval: isOn("skill_approval"),
      request_permissions: isOn("request_permissions"),
      mcp_elicitations: isOn("mcp_elicitations"),
    },
    approvalPolicy: strictest(
      APPROVAL_POLICIES,
      policies.map((policy) => policy.approvalPolicy),
      "on-request",
    ),
    sandbox: mergeSandbox(policies),
  };
}

/** `settings`, tightened wherever `bound` is stricter. */
export function noLooserThan(bound: Settings, settings: Settings): Settings {
  const stricter = <Choice>(choices: readonly Choice[], read: (from: Settings) => Choice) =>
    strictest(choices, [read(bound), read(settings)], read(settings));
  const { guardian, sandbox } = settings;
  return {
    ...settings,
    mode: stricter(MODES, (from) => from.mode),
    guardian: { ...guardian, mode: stricter(GUARDIAN_MODES, (from) => from.guardian.mode) },
    approvalPolicy: stricter(APPROVAL_POLICIES, (from) => from.approvalPolicy),
    sandbox: {
      ...sandbox,
      mode: stricter(SANDBOX_MODES, (from) => from.sandbox.mode),
      writableRoots: sandbox.writableRoots.filter((root) => bound.sandbox.writableRoots.includes(root)),
    },
  };
}

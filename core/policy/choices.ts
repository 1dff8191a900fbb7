// Apart from the schema, so that evaluating a policy does not load zod. Each list runs from strictest to loosest.
export const MODES = ["dontAsk", "plan", "default", "acceptEdits", "auto", "bypassPermissions"] as const;
export const GUARDIAN_MODES = ["off", "shadow", "on"] as const;
export const APPROVAL_POLICIES = ["untrusted", "on-request", "on-failure", "never"] as const;
export const SANDBOX_MODES = ["read-only", "workspace-write", "danger-full-access"] as const;

import type { Prompt, PromptParams } from "./prompt";

interface Entry {
  path: { type: string; path?: string };
  access: string;
}

export interface PermissionParams extends PromptParams {
  cwd: string;
  permissions: {
    network?: { enabled?: boolean | null } | null;
    fileSystem?: { read?: string[] | null; write?: string[] | null; entries?: Entry[] } | null;
  };
}

/** Codex is granted exactly what the card showed, so a request with globs or special paths is left to it. */
export function readPermissions(params: PermissionParams): Prompt | undefined {
  const { network, fileSystem } = params.permissions;
  const entries = fileSystem?.entries ?? [];
  if (!entries.every(({ path, access }) => path.type === "path" && ["read", "write"].includes(access)))
    return undefined;
  const pathsFor = (use: "read" | "write") => [
    ...new Set([
      ...(fileSystem?.[use] ?? []),
      ...entries.filter(({ access }) => access === use).map(({ path }) => path.path),
    ]),
  ];
  const permissions = {
    fileSystem: { read: pathsFor("read"), write: pathsFor("write") },
    ...(network?.enabled && { network: { enabled: true } }),
  };
  return {
    tool: "request_permissions",
    input: { permissions },
    reason: params.reason ?? undefined,
    callId: params.itemId,
    cwd: params.cwd,
    facts: { takesUpdatedInput: true },
    accept: (granted) => ({
      permissions: granted?.permissions ?? permissions,
      scope: granted?.scope ?? "turn",
      strictAutoReview: granted?.strictAutoReview,
    }),
    decline: { permissions: {}, scope: "turn" },
  };
}

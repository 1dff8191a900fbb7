import which from "which";
import type { Draft } from "../setup/draft";
import { isOurs } from "../setup/hook-entries";
import { setToml } from "../setup/toml-edits";
import { privateAppServer, withAppServer } from "./app-server";
import { codexHome, configPath } from "./paths";

export interface ListedHook {
  key: string;
  eventName: string;
  command?: string;
  sourcePath: string;
  enabled: boolean;
  isManaged: boolean;
  currentHash: string;
  trustStatus: string;
}

interface Listing {
  hooks: ListedHook[];
  warnings: string[];
  errors: { message: string }[];
}

export const findCodex = () => which.sync("codex", { nothrow: true });

/** The hooks as Codex itself loads them in that folder. */
export async function listHooks(cwd = codexHome()): Promise<{ hooks: ListedHook[]; complaints: string[] }> {
  const program = findCodex();
  if (!program) throw new Error("`codex` is not on the PATH, and only Codex can mark its hooks as trusted.");
  const { data } = await withAppServer(privateAppServer(program), 60_000, (call) =>
    call<{ data: Listing[] }>("hooks/list", { cwds: [cwd] }),
  );
  return {
    hooks: data.flatMap(({ hooks }) => hooks),
    complaints: data.flatMap(({ warnings, errors }) => [
      ...warnings,
      ...errors.map(({ message }) => message),
    ]),
  };
}

const recordTrust = (draft: Draft, key: string, hash: string | undefined) =>
  draft.edit(configPath(), (text) => setToml(text, ["hooks", "state", key, "trusted_hash"], hash));

/** Codex skips an untrusted hook without a word. */
export async function trustOurHooks(draft: Draft): Promise<void> {
  draft.save();
  const { hooks, complaints } = await listHooks();
  const ours = hooks.filter((hook) => isOurs(hook) && !hook.isManaged);
  if (ours.length === 0) {
    throw new Error(
      `Codex does not load the hooks. ${complaints.join(" ") || "Is features.hooks switched off?"}`,
    );
  }
  for (const { key, currentHash, enabled } of ours) {
    recordTrust(draft, key, currentHash);
    if (!enabled)
      draft.edit(configPath(), (text) => setToml(text, ["hooks", "state", key, "enabled"], undefined));
  }
}

/** Trust is tied to a hook's position, so the user's own hooks after ours need theirs moved along. */
export async function removeKeepingTrust(draft: Draft, remove: () => void): Promise<void> {
  const listed = async () => {
    draft.save();
    return (await listHooks().catch(() => undefined))?.hooks.filter((hook) => !hook.isManaged) ?? [];
  };
  const before = await listed();
  remove();
  if (!before.some(isOurs)) return;
  const trusted = before.filter((hook) => !isOurs(hook) && hook.trustStatus === "trusted");
  for (const { key } of before.filter(isOurs)) recordTrust(draft, key, undefined);
  for (const { key, currentHash, sourcePath } of trusted.length > 0 ? await listed() : []) {
    const wasTrusted = trusted.some(
      (hook) => hook.currentHash === currentHash && hook.sourcePath === sourcePath,
    );
    if (wasTrusted) recordTrust(draft, key, currentHash);
  }
}

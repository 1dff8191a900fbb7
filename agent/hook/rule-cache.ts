import { join } from "node:path";
import type { Layer } from "@/core/rules/settings";
import type { Client } from "../client/client";
import type { Endpoint } from "../client/http";
import { fetchRules, type TeamRules } from "../client/rules";
import { readConnection } from "../machine/connection";
import { namesIn, readJson, writeJson } from "../machine/files";
import { agentFolder, countersignHome } from "../machine/home";
import { digestOf } from "./session";

/** Whose copy of the rules a command uses: the one that `connect` keeps for its token, or else one of its own. */
export function cacheNameFor({ url, token }: Endpoint): string {
  const connected = namesIn(join(countersignHome(), "agents")).find((name) => {
    const saved = readConnection(name);
    return saved?.url === url && saved.token === token;
  });
  return connected ?? `exec-${digestOf([url, token])}`;
}

/**
 * The team's rules, kept for an outage. The organisation's and the team's layers are kept once, so that every
 * repository has the newest, even one that is first opened during the outage.
 */
export class RuleCache {
  private readonly sharedPath: string;
  private readonly ownPath: string;

  constructor(
    agentName: string,
    private readonly repository?: string,
  ) {
    const folder = join(agentFolder(agentName), "rules");
    this.sharedPath = join(folder, "shared.json");
    this.ownPath = join(folder, `${digestOf(repository ?? "")}.json`);
  }

  tag(): string | undefined {
    return readJson<TeamRules>(this.ownPath)?.tag;
  }

  read(): Omit<TeamRules, "tag"> | undefined {
    const shared = readJson<TeamRules>(this.sharedPath);
    const { hasHooks, layers: own = [] } = readJson<TeamRules>(this.ownPath) ?? {};
    return shared && { machine: shared.machine, hasHooks, layers: [...shared.layers, ...own] };
  }

  /** The next call that reaches the server fetches the rules again. */
  markStale(): void {
    writeJson(this.ownPath, { layers: readJson<TeamRules>(this.ownPath)?.layers ?? [] });
  }

  async refresh(client: Client): Promise<void> {
    const rules = await fetchRules(client, this.repository);
    const isOwn = (layer: Layer) => layer.kind === "repository";
    writeJson(this.sharedPath, { ...rules, layers: rules.layers.filter((layer) => !isOwn(layer)) });
    writeJson(this.ownPath, { ...rules, layers: rules.layers.filter(isOwn) });
  }
}

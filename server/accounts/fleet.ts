import { visibleTeams } from "@/core/access";
import type { FleetMachine, GateState } from "@/core/wire/accounts";
import type { Person } from "@/core/wire/principal";
import type { Machine } from "@/server/database/generated/client";
import { agentBundle } from "@/server/distribution/routes";
import { rulesFor } from "@/server/policy/rules";
import type { Service } from "@/server/service";
import { ACTIVE, NAMED } from "./principals";
import { summaryOf } from "./token-store";

// Longer than a weekend.
const QUIET_AFTER_MS = 3 * 24 * 60 * 60 * 1000;

// Both agents pass every call through the gate before they ask about it. So a gate is missing when the
// latest session to use a tool has only ever asked. The last few seconds may not be in the timeline yet.
const WITHOUT_GATE = `
  SELECT machine_id AS id FROM (
    SELECT DISTINCT ON (machine_id) machine_id, gated
    FROM agent_sessions s, LATERAL (SELECT
      EXISTS (SELECT FROM session_events WHERE machine_id = s.machine_id AND session_id = s.id AND type = 'call')
        OR EXISTS (SELECT FROM requests WHERE machine_id = s.machine_id AND session_id = s.id AND at_gate) AS gated,
      EXISTS (SELECT FROM requests WHERE machine_id = s.machine_id AND session_id = s.id
        AND created_at < now() - interval '5 seconds') AS asked) activity
    WHERE agent IN ('claude-code', 'claude', 'codex') AND last_seen_at > now() - interval '3 days' AND (gated OR asked)
    ORDER BY machine_id, last_seen_at DESC) latest
  WHERE NOT gated`;

function gateState(hasToken: boolean, lastContact: Date | null | undefined, missing: boolean): GateState {
  if (!hasToken) return "locked-out";
  if (!lastContact) return "unused";
  if (Date.now() - lastContact.getTime() > QUIET_AFTER_MS) return "quiet";
  return missing ? "missing" : "reporting";
}

/** A machine's last fetch was for one repository, which may be any that has rules of its own. */
async function cachedPolicy(
  service: Service,
  machine: Machine,
  repositories: string[],
): Promise<FleetMachine["policy"]> {
  if (!machine.rulesTag) return null;
  for (const repository of ["", ...repositories]) {
    const { tag, organisationVersion } = await rulesFor(service, machine, repository);
    if (tag === machine.rulesTag) return { current: true, version: organisationVersion };
  }
  return { current: false };
}

export async function listFleet(service: Service, viewer: Person): Promise<FleetMachine[]> {
  const { prisma, pool } = service.database;
  await service.accounts.contacts.save();
  const [machines, withoutGate, layers, served] = await Promise.all([
    prisma.machine.findMany({
      where: { ...ACTIVE, teamId: { in: visibleTeams(viewer) } },
      include: {
        team: NAMED,
        owner: NAMED,
        tokens: { orderBy: { lastUsedAt: { sort: "desc", nulls: "last" } } },
      },
      orderBy: [{ name: "asc" }, { id: "asc" }],
    }),
    pool.query<{ id: string }>(WITHOUT_GATE).then(({ rows }) => new Set(rows.map(({ id }) => id))),
    prisma.policyVersion.groupBy({ by: ["teamId", "repository"], where: { layer: "repository" } }),
    // Without a built bundle there is nothing newer to offer.
    agentBundle().catch(() => undefined),
  ]);

  return Promise.all(
    machines.map(async (machine) => {
      const { id, name, team, owner, tokens } = machine;
      const live = tokens.filter(({ endedAt }) => !endedAt);
      const lastContact = tokens[0]?.lastUsedAt;
      const version = tokens.find(({ bundle }) => bundle)?.bundle;
      const repositories = layers.filter(({ teamId }) => teamId === team.id).map((layer) => layer.repository);
      return {
        id,
        name,
        team,
        owner,
        lastContactAt: lastContact?.toISOString() ?? null,
        bundle: version ? { version, current: !served || served.version === version } : null,
        policy: await cachedPolicy(service, machine, repositories),
        gate: gateState(live.length > 0, lastContact, withoutGate.has(id)),
        tokens: live.map(summaryOf),
      };
    }),
  );
}

import type { Fleet } from "./fleet";

const PATIENCE_MS = 10_000;
/** Each edition of the policy allows this or denies it, in turn. */
export const CONTESTED_RULE = "Bash(migrate *)";

function policyOf({ deciders }: Fleet, edition: number) {
  const permissions = { allow: ["Bash(npm test *)"], ask: ["Bash(git push *)"], deny: ["Bash(rm *)"] };
  permissions[edition % 2 === 0 ? "allow" : "deny"].push(CONTESTED_RULE);
  return {
    permissions,
    hooks: [{ name: "hook", url: deciders.hookUrl }],
    guardian: { mode: "on", instructions: `Edition ${edition}` },
  };
}

/** Gives the answer's status, or undefined if none came. The edition may then have been saved or not. */
export async function savePolicy(fleet: Fleet, url: string, edition: number): Promise<number | undefined> {
  const answer = await fetch(`${url}/api/v1/policy`, {
    method: "PUT",
    headers: { authorization: `Bearer ${fleet.tokens.admin}`, "content-type": "application/json" },
    body: JSON.stringify(policyOf(fleet, edition)),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => undefined);
  return answer?.status;
}

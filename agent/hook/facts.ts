import type { Call } from "@/core/action/action";
import { mentionedPaths } from "@/core/action/mentioned-paths";
import { placeOf } from "@/core/action/paths";
import type { Facts, Session } from "@/core/wire/submission";
import type { Adapter, ToolCall } from "../adapter";
import { adapters } from "../adapters";
import { countersignHome, MANAGED_HOME } from "../machine/home";
import { followLinks, type KnownFolders, realPathOf } from "../machine/real-path";

const MAX_GUARDED_PATHS = 64;

export function factsForRules(adapter: Adapter, session: Session, call: ToolCall, cwd: string): Facts {
  const facts: Facts = { ...call.facts, cwd: cwd === session.cwd ? undefined : cwd };
  return {
    ...facts,
    ...pathFacts({ tool: call.tool, input: call.input, session, facts }),
    // At the gate the agent has yet to apply its own rules, and will.
    localRules: call.moment === "asking" ? adapter.localRules(session.cwd) : undefined,
  };
}

export function pathFacts(call: Call, alsoGuarded: string[] = []): Facts {
  const place = placeOf(call);
  const known: KnownFolders = new Map();
  const paths = mentionedPaths(call).map((path) => [path, followLinks(path, place, known)]);
  const links = paths.filter(([path, real]) => path !== real);
  return {
    realPaths: Object.fromEntries(links),
    guardedPaths: guardedPaths(call.session.cwd, alsoGuarded, known),
  };
}

/** Every agent's, so that one cannot be used to take the hooks off another. */
function guardedPaths(root: string, others: string[], known: KnownFolders): string[] {
  const paths = [
    countersignHome(),
    MANAGED_HOME,
    ...adapters.flatMap((adapter) => adapter.settingsPaths(root)),
    ...others,
  ];
  return [...new Set([...paths, ...paths.map((path) => realPathOf(path, known))])].slice(
    0,
    MAX_GUARDED_PATHS,
  );
}

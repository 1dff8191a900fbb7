import type { Call } from "../action/action";
import { isWithin, placeOf } from "../action/paths";

/** Relative inside the project, so that a path which leaves it stands out by being absolute. */
export function shortPath(path: string, call: Call): string {
  const { root } = placeOf(call);
  return root !== "/" && path !== root && isWithin(path, root) ? path.slice(root.length + 1) : path;
}

export function linkNote(path: string, { facts }: Call): string | undefined {
  const target = facts?.realPaths?.[path];
  return target && target !== path ? `Through a link: really ${target}` : undefined;
}

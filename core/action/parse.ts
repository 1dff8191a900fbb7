import type { Action, Call } from "./action";
import { knownTools } from "./families";
import { placeOf } from "./paths";
import { MalformedInput } from "./tools/input";

function parseUnlisted({ tool, input }: Call): Action {
  const [prefix, server, ...name] = tool.split("__");
  if (prefix !== "mcp" || !server || name.length === 0) return { kind: "other" };
  return { kind: "mcp", server, name: name.join("__"), arguments: input };
}

/** What a call would do. Never throws: ill-formed input for a known tool is `other`, marked `malformed`. */
export function parseAction(call: Call): Action {
  const known = knownTools.get(call.tool);
  try {
    return known ? known.parse(call, placeOf(call)) : parseUnlisted(call);
  } catch (error) {
    return {
      kind: "other",
      malformed: error instanceof MalformedInput ? error.message : "it cannot be read",
    };
  }
}

import type { Action, Call } from "./action";
import { knownTools } from "./families";
import { placeOf } from "./paths";
import * as command from "./tools/command";
import * as delegation from "./tools/delegation";
import * as dialogue from "./tools/dialogue";
import * as edit from "./tools/edit";
import * as fetch from "./tools/fetch";
import * as form from "./tools/form";
import { MalformedInput } from "./tools/input";
import * as permission from "./tools/permission";
import * as read from "./tools/read";

const parsers = {
  ...command,
  ...delegation,
  ...dialogue,
  ...edit,
  ...fetch,
  ...form,
  ...permission,
  ...read,
};

export type ParserName = Extract<keyof typeof parsers, `parse${string}`>;

function parseUnlisted({ tool, input }: Call): Action {
  const [prefix, server, ...name] = tool.split("__");
  if (prefix !== "mcp" || !server || name.length === 0) return { kind: "other" };
  return { kind: "mcp", server, name: name.join("__"), arguments: input };
}

/** What a call would do. Never throws: ill-formed input for a known tool is `other`, marked `malformed`. */
export function parseAction(call: Call): Action {
  const known = knownTools.get(call.tool);
  try {
    return known ? parsers[known.parser](call, placeOf(call)) : parseUnlisted(call);
  } catch (error) {
    return {
      kind: "other",
      malformed: error instanceof MalformedInput ? error.message : "it cannot be read",
    };
  }
}

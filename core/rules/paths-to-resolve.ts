import { type Action, type Call, editedPaths } from "../action/action";
import { type Place, placeOf } from "../action/paths";
import { analyse } from "../shell/analyse";
import { flatten } from "../shell/steps";
import { GAP } from "../shell/word";
import { usesOfStep } from "./judge/file-use";

function scriptPaths(text: string, directory: string, place: Place): string[] {
  const files = flatten(analyse(text, place, directory).steps).flatMap((step) => usesOfStep(step, place));
  return [directory, ...files.map(({ path }) => path)].filter((path) => !path.includes(GAP));
}

function pathsOf(action: Action, place: Place): string[] {
  switch (action.kind) {
    case "command":
      return scriptPaths(action.command, action.directory, place);
    case "terminal-input":
      return scriptPaths(action.text, action.directory, place);
    case "fetch":
      return action.command ? pathsOf(action.command, place) : [];
    case "edit":
      return editedPaths(action);
    case "read":
      return [action.path];
    case "permission":
      return [...action.read, ...action.write];
    default:
      return [];
  }
}

/** The absolute paths whose symlinks the agent's machine should follow, for `facts.realPaths`. */
export function pathsToResolve(call: Call, action: Action): string[] {
  const place = placeOf(call);
  const paths = pathsOf(action, place);
  return paths.length > 0
    ? [...new Set([place.root, ...(call.session.home ? [place.home] : []), ...paths])]
    : [];
}

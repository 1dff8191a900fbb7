import { MAX_FILES } from "../../limits";
import { fieldsOf, MalformedInput, optionalText, requirePath, type ToolParser } from "./input";

export const parsePermissionRequest: ToolParser = ({ input }, place) => {
  const permissions = fieldsOf(input.permissions);
  const files = fieldsOf(permissions.file_system ?? permissions.fileSystem);
  function paths(given: unknown): string[] {
    const list = [given ?? []].flat();
    if (list.length > MAX_FILES) throw new MalformedInput(`a list may have at most ${MAX_FILES} paths`);
    return list.map((path) => requirePath(path, "each path", place));
  }
  return {
    kind: "permission",
    read: paths(files.read),
    write: paths(files.write),
    network: Boolean(permissions.network) && fieldsOf(permissions.network).enabled !== false,
    reason: optionalText(input.reason),
  };
};

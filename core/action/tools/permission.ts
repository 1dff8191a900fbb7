import { fieldsOf, optionalText, requirePath, type ToolParser } from "./input";

export const parsePermissionRequest: ToolParser = ({ input }, place) => {
  const permissions = fieldsOf(input.permissions);
  const files = fieldsOf(permissions.file_system ?? permissions.fileSystem);
  const paths = (list: unknown) => [list ?? []].flat().map((path) => requirePath(path, "each path", place));
  return {
    kind: "permission",
    read: paths(files.read),
    write: paths(files.write),
    network: Boolean(permissions.network) && fieldsOf(permissions.network).enabled !== false,
    reason: optionalText(input.reason),
  };
};

import { MAX_NAME_LENGTH } from "../../limits";
import { MalformedInput, optionalText, type ToolParser } from "./input";

function optionalName(value: unknown, field: string): string | undefined {
  const name = optionalText(value);
  if (name && name.length > MAX_NAME_LENGTH) throw new MalformedInput(`${field} must be a name`);
  return name;
}

export const parseSubagent: ToolParser = ({ input }) => ({
  kind: "other",
  subject: optionalName(input.subagent_type, "subagent_type") ?? "general-purpose",
});

export const parseSkill: ToolParser = ({ input }) => ({
  kind: "other",
  subject: optionalName(input.skill, "skill")?.replace(/^\//, ""),
});

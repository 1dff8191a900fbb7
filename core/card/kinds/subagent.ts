import { optionalText } from "../../action/tools/input";
import { type LayOutTool, textBlock } from "../layout";

export const layOutSubagent: LayOutTool = ({ input }) => {
  const type = optionalText(input.subagent_type) ?? "general-purpose";
  return {
    title: "Start a subagent",
    gist: type,
    blocks: () => [
      ...textBlock("headline", undefined, type),
      ...textBlock("prose", "Its task", optionalText(input.prompt)),
    ],
    claim: optionalText(input.description),
    shows: { subagent_type: "string", prompt: "string", description: "string" },
  };
};

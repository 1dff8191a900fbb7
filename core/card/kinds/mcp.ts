import { fieldsBlock } from "../fields";
import { type LayOut, textBlock } from "../layout";

export const layOutMcp: LayOut<"mcp"> = (action) => {
  const name = `${action.server} › ${action.name}`;
  return {
    title: "Call an MCP tool",
    gist: name,
    blocks() {
      return [...textBlock("headline", undefined, name), fieldsBlock("Arguments", action.arguments)];
    },
    shows: "everything",
  };
};

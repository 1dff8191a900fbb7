import { type LayOut, textBlock } from "../layout";

export const layOutForm: LayOut<"form"> = ({ server, message }) => ({
  title: "Fill in a form",
  gist: `${server}: ${message}`,
  blocks: () => [...textBlock("prose", undefined, message), ...textBlock("code", "MCP server", server)],
  shows: { server: "string", message: "string" },
});

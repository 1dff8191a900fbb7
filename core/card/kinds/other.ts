import { fieldsBlock } from "../fields";
import { type LayOut, linesOf } from "../layout";

export const layOutOther: LayOut<"other"> = ({ subject, malformed }, { tool, input }) => ({
  title: "Use a tool",
  gist: subject ? `${tool}: ${subject}` : tool,
  blocks() {
    const note = malformed && `This is not what the tool usually takes: ${malformed}`;
    return [{ look: "headline", note, lines: linesOf(tool) }, fieldsBlock("Input", input)];
  },
  shows: "everything",
});

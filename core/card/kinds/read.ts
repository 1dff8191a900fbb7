import { type LayOut, linesOf, textBlock } from "../layout";
import { linkNote, shortPath } from "../paths";

export const layOutRead: LayOut<"read"> = ({ path, pattern, glob }, call) => ({
  title: pattern === undefined ? "Read a file" : "Search files",
  gist: shortPath(path, call),
  blocks: () => [
    { look: "code", note: linkNote(path, call), lines: linesOf(path) },
    ...textBlock("code", "Looking for", pattern),
    ...textBlock("code", "In files named", glob),
  ],
  shows: Object.fromEntries(
    Object.entries(call.input)
      .filter(([, value]) => value === path || value === pattern || value === glob)
      .map(([key]) => [key, "string"]),
  ),
});

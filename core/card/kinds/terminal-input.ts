import { type LayOut, linesOf } from "../layout";

export const layOutTerminalInput: LayOut<"terminal-input"> = ({ text }) => ({
  title: "Type into a running program",
  gist: text,
  blocks: () => [
    {
      look: "code",
      runs: true,
      note: text.endsWith("\n") ? "Then presses Enter" : undefined,
      lines: linesOf(text.replace(/\n$/, "")),
    },
  ],
  shows: { chars: "string" },
});

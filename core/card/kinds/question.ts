import { type LayOut, textBlock } from "../layout";

export const layOutQuestion: LayOut<"question"> = ({ questions }) => ({
  title: "Ask a question",
  gist: questions.map(({ question }) => question).join(" "),
  blocks: () =>
    questions.flatMap(({ header, question, options, multiSelect }) => [
      ...textBlock("prose", header, question),
      ...textBlock(
        "prose",
        multiSelect ? "Any of" : "One of",
        options
          .map(({ label, description }) => `• ${label}${description ? `: ${description}` : ""}`)
          .join("\n"),
      ),
    ]),
  shows: {
    questions: [
      {
        id: "string",
        question: "string",
        header: "string",
        multiSelect: "boolean",
        isSecret: "boolean",
        options: [{ label: "string", description: "string" }],
      },
    ],
  },
});

import { type LayOut, textBlock } from "../layout";

/** The Markdown stays text: rendered, it could imitate the card around it. */
export const layOutPlan: LayOut<"plan"> = ({ plan }) => ({
  title: "Start on a plan",
  gist: plan,
  blocks: () => textBlock("prose", undefined, plan),
  shows: { plan: "string" },
});

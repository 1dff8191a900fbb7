import type { FormField } from "../../action/action";
import { type LayOut, textBlock } from "../layout";

function describeField({ label, description, choices, preset }: FormField): string {
  const details = [
    description,
    choices?.map((choice) => choice.label).join(", "),
    preset !== undefined && `preset to ${JSON.stringify(preset)}`,
  ].filter(Boolean);
  return `• ${label}${details.length > 0 ? `: ${details.join("; ")}` : ""}`;
}

export const layOutForm: LayOut<"form"> = ({ server, message, fields }, { input }) => ({
  title: "Fill in a form",
  gist: `${server}: ${message}`,
  blocks: () => [
    ...textBlock("prose", `From the MCP server ${server}`, message),
    ...textBlock("prose", "Fields", fields.map(describeField).join("\n")),
  ],
  // The list of fields stands for their schema, unless the input holds something else as well.
  shows: Object.keys(input).every((key) => ["server", "message", "requestedSchema"].includes(key))
    ? "everything"
    : { server: "string", message: "string" },
});

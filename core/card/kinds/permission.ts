import { type LayOut, type Shape, textBlock } from "../layout";

export const layOutPermission: LayOut<"permission"> = ({ read, write, network, reason }, { input }) => {
  const wanted = [
    ...write.map((path) => `write ${path}`),
    ...read.map((path) => `read ${path}`),
    ...(network ? ["use the network"] : []),
  ];
  const spelling = (input.permissions as { file_system?: unknown })?.file_system
    ? "file_system"
    : "fileSystem";
  const files: Record<string, Shape> = { [spelling]: { read: ["string"], write: ["string"] } };
  return {
    title: "Widen the sandbox",
    gist: wanted.join(", "),
    blocks: () => [
      ...textBlock("code", "Write to", write.join("\n")),
      ...textBlock("code", "Read from", read.join("\n")),
      ...textBlock("prose", "Network", network ? "Connect to other machines" : undefined),
    ],
    claim: reason,
    shows: {
      reason: "string",
      permissions: { network: { enabled: "boolean" }, ...files },
    },
  };
};

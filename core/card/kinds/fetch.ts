import { type LayOut, textBlock } from "../layout";
import { commandBlock, commandShape } from "./command";

/** The host comes first and as the network will read it, since an address can be written to mislead. */
export const layOutFetch: LayOut<"fetch"> = ({ host, url, prompt, command }, call) => ({
  title: command ? "Connect to a host" : "Fetch a web page",
  gist: command ? `${host}: ${command.command}` : url,
  blocks: () => [
    ...textBlock("headline", undefined, host),
    ...textBlock("code", "Address", url),
    ...(command ? [{ ...commandBlock(command, call), label: "For this command" }] : []),
    ...textBlock("prose", "To answer", prompt),
  ],
  shows: command ? commandShape(call) : { url: "string", prompt: "string" },
});

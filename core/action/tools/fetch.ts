import type { FetchAction } from "../action";
import { MalformedInput, optionalText, requireText, type ToolParser } from "./input";

/** Far longer than any host. Encoding an international name takes time that grows with the square of its length. */
const ENDLESS_AUTHORITY = /^[^:]*:[\s/\\]*(?![\s/\\])[^/?#]{2048}/;

/** Where a URL leads, with the host in the one spelling that rules are compared with. */
export function fetchOf(url: string): FetchAction | undefined {
  if (ENDLESS_AUTHORITY.test(url) || !URL.canParse(url)) return undefined;
  const { hostname, protocol } = new URL(url);
  const host = hostname.toLowerCase().replace(/\.$/, "");
  return host ? { kind: "fetch", url, host, protocol: protocol.slice(0, -1) } : undefined;
}

export const parseWebFetch: ToolParser = ({ input }) => {
  const fetch = fetchOf(requireText(input.url, "url"));
  if (!fetch) throw new MalformedInput("url must be a URL with a host");
  return { ...fetch, prompt: optionalText(input.prompt) };
};

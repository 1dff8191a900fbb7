import type { IncomingHttpHeaders } from "node:http";
import { BROWSER_KEY_HEADER } from "@/core/browser-key";
import { Problem } from "@/core/problem";

/** What a caller presented: a bearer token, or a browser's whole `Cookie` header. */
export type Credential = TokenCredential | CookieCredential;

interface TokenCredential {
  token: string;
  /** The version of the agent bundle that is calling. */
  bundle?: string;
}

export interface CookieCredential {
  cookie: string;
  /** Undefined for a read that came without one, as pages and downloads do. */
  browserKey?: string;
}

const BEARER = /^Bearer +(\S+)$/i;
const BUNDLE_VERSION = /^[\w.+-]{1,64}$/;

export const bearerToken = (authorization: string | null | undefined): string | undefined =>
  BEARER.exec(authorization ?? "")?.[1];

export const notSignedIn = () =>
  new Problem("unauthenticated", "Sign in, or send a token as `Authorization: Bearer TOKEN`.");

function choose(
  token: string | undefined,
  bundle: unknown,
  cookie: string | undefined,
  key: unknown,
): Credential {
  if (token) {
    return { token, bundle: typeof bundle === "string" && BUNDLE_VERSION.test(bundle) ? bundle : undefined };
  }
  if (cookie) return { cookie, browserKey: key === undefined ? undefined : String(key) };
  throw notSignedIn();
}

export function credentialOf(headers: IncomingHttpHeaders, method: string): Credential {
  const key = headers[BROWSER_KEY_HEADER] ?? (method === "GET" ? undefined : "");
  return choose(bearerToken(headers.authorization), headers["x-countersign-bundle"], headers.cookie, key);
}

export function credentialOfHandshake(handshake: {
  auth: Record<string, unknown>;
  headers: IncomingHttpHeaders;
}): Credential {
  const { auth, headers } = handshake;
  const token =
    typeof auth.token === "string" && auth.token ? auth.token : bearerToken(headers.authorization);
  return choose(token, auth.bundle, headers.cookie, auth.browserKey ?? "");
}

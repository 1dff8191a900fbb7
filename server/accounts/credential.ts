import type { IncomingHttpHeaders } from "node:http";
import { Problem } from "@/core/problem";

/** What a caller presented: a bearer token, or a browser's whole `Cookie` header. */
export type Credential = ({ token: string } | { cookie: string }) & {
  /** The version of the agent bundle that is calling. */
  bundle?: string;
};

const BEARER = /^Bearer +(\S+)$/i;
const BUNDLE_VERSION = /^[\w.+-]{1,64}$/;

export const bearerToken = (authorization: string | null | undefined): string | undefined =>
  BEARER.exec(authorization ?? "")?.[1];

export const notSignedIn = () =>
  new Problem("unauthenticated", "Sign in, or send a token as `Authorization: Bearer TOKEN`.");

function choose(token: string | undefined, cookie: string | undefined, bundle: unknown): Credential {
  if (token) {
    return { token, bundle: typeof bundle === "string" && BUNDLE_VERSION.test(bundle) ? bundle : undefined };
  }
  if (cookie) return { cookie };
  throw notSignedIn();
}

export const credentialOf = (headers: IncomingHttpHeaders): Credential =>
  choose(bearerToken(headers.authorization), headers.cookie, headers["x-countersign-bundle"]);

export function credentialOfHandshake(handshake: {
  auth: Record<string, unknown>;
  headers: IncomingHttpHeaders;
}): Credential {
  const { auth, headers } = handshake;
  const token =
    typeof auth.token === "string" && auth.token ? auth.token : bearerToken(headers.authorization);
  return choose(token, headers.cookie, auth.bundle);
}

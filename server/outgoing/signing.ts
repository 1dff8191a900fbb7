import { randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";

export const newSigningSecret = (): string => `whsec_${randomBytes(32).toString("base64")}`;

/** Per Standard Webhooks. A retry keeps its `id`, so that the receiver can tell. */
export function signedHeaders(secret: string, id: string, body: string): Record<string, string> {
  const now = new Date();
  return {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, now, body),
  };
}

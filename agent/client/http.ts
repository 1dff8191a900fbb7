import { MAX_SUBMISSION_BYTES } from "@/core/limits";
import { Problem } from "@/core/problem";
import { CallFailure } from "./failure";
import { refusalIn, unreadable } from "./replies";
import { resumingTls, type Send } from "./resume";

/** Longer than this without contact is an outage. */
export const CONTACT_TIMEOUT_MS = 2000;

export interface Endpoint {
  url: string;
  token?: string;
  /** The version of the agent bundle that is calling. */
  bundle?: string;
}

export interface CallOptions {
  body?: unknown;
  /** Asks the server to hold its reply for up to this long. */
  waitSeconds?: number;
  silenceMs?: number;
  signal?: AbortSignal;
  /** Where a short-lived process leaves its TLS session for the next. Each server needs a file of its own. */
  ticketPath?: string;
}

/** One call to `/api/v1`. It uses `node:http` because loading `fetch` costs more than starting Node. */
export async function callApi(endpoint: Endpoint, path: string, options: CallOptions = {}): Promise<unknown> {
  const { waitSeconds = 0, silenceMs = CONTACT_TIMEOUT_MS, signal, ticketPath } = options;
  const url = new URL(`${endpoint.url}/api/v1${path}`);
  if (waitSeconds > 0) url.searchParams.set("wait", String(waitSeconds));
  const body = options.body === undefined ? undefined : Buffer.from(JSON.stringify(options.body));
  if (body && body.length > MAX_SUBMISSION_BYTES) throw tooLarge(body.length);

  const isSecure = url.protocol === "https:";
  // Loading either is a tenth of a hook's time, which one that knows of an outage need not spend.
  const transport = await (isSecure ? import("node:https") : import("node:http"));
  const timeout = silenceMs + waitSeconds * 1000;
  const headers = {
    ...(endpoint.token && { authorization: `Bearer ${endpoint.token}` }),
    ...(endpoint.bundle && { "x-countersign-bundle": endpoint.bundle }),
    ...(body && { "content-type": "application/json", "content-length": body.length }),
  };

  // Stated, or NODE_TLS_REJECT_UNAUTHORIZED would let anyone on the way take the token and answer.
  const settings = { method: body ? "POST" : "GET", headers, timeout, signal, rejectUnauthorized: true };

  const send: Send<{ status: number; text: string }> = (tls, onSocket) =>
    new Promise((resolve, reject) => {
      const request = transport.request(url, { ...settings, ...tls });
      const fail = (error: NodeJS.ErrnoException) =>
        reject(new CallFailure(error.message || String(error.code), undefined, request.writableFinished));
      if (onSocket) request.on("socket", onSocket);
      request.on("error", fail);
      request.on("timeout", () => {
        fail(new Error(`no answer within ${timeout / 1000} s`));
        request.destroy();
      });
      request.on("response", (response) => {
        const chunks: Buffer[] = [];
        response.on("error", fail);
        response.on("data", (chunk) => chunks.push(chunk));
        response.on("end", () =>
          resolve({ status: response.statusCode ?? 0, text: Buffer.concat(chunks).toString() }),
        );
      });
      request.end(body);
    });
  const reply = await (isSecure && ticketPath ? resumingTls(ticketPath, send) : send());
  return readReply(reply.status, reply.text);
}

function readReply(status: number, text: string): unknown {
  const succeeded = status >= 200 && status < 300;
  let reply: unknown;
  try {
    reply = text === "" ? undefined : JSON.parse(text);
  } catch {
    if (succeeded) throw unreadable();
  }
  if (succeeded) return reply;
  throw refusalIn(reply) ?? new CallFailure(`it answered with HTTP status ${status}`);
}

/** Refused here, since a server that hangs up on an oversized body would look like an outage. */
function tooLarge(bytes: number): CallFailure {
  const detail = `The call is ${bytes} bytes long, and the limit is ${MAX_SUBMISSION_BYTES}.`;
  return new CallFailure(detail, new Problem("too-large", detail).toDocument());
}

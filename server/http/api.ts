import { Readable } from "node:stream";
import { type Context, Hono } from "hono";
import { authorise } from "@/core/access";
import { MAX_BODY_BYTES } from "@/core/limits";
import { Problem, parseOrRefuse } from "@/core/problem";
import { credentialOf } from "@/server/accounts/credential";
import { requireHealth } from "@/server/health";
import type { Service } from "@/server/service";
import { readJson } from "./json";
import { problemResponse } from "./problems";
import type { Route } from "./route";

export const API_ROOT = "/api/v1";

// Hono later replaces the global with a lighter subclass, of which `Response.json()` gives no instance.
const AnyResponse = Response;

const JSON_HEADERS = { "content-type": "application/json", "cache-control": "no-store" };

async function establishCaller(service: Service, { access }: Route, request: Request) {
  if (access === "public") return { credential: undefined, principal: undefined };
  const credential = credentialOf(request.headers);
  return { credential, principal: authorise(await service.accounts.identify(credential), access) };
}

function parameter(context: Context, name: string): string {
  const value = context.req.param(name);
  if (value === undefined) throw new Error(`Bug: the route has no parameter ${name}.`);
  if (value.includes("\0")) throw new Problem("malformed", "The path must not contain NUL.");
  return value;
}

async function readBody({ env, req }: Context, { maxBodyBytes = MAX_BODY_BYTES }: Route): Promise<unknown> {
  // Node's own stream is several times cheaper than a web Request's. Calls from pages have none.
  const stream: Readable = env?.incoming ?? Readable.from([Buffer.from(await req.arrayBuffer())]);
  return readJson(stream, req.header("content-length"), maxBodyBytes);
}

async function answer(service: Service, route: Route, context: Context): Promise<Response> {
  const request = context.req.raw;
  const caller = await establishCaller(service, route, request);
  const query = route.query && parseOrRefuse(route.query, context.req.query());
  const body = route.body && parseOrRefuse(route.body, await readBody(context, route));
  const param = (name: string) => parameter(context, name);
  const peerAddress = context.env?.incoming.socket.remoteAddress;
  const result = await route.handle({ service, ...caller, peerAddress, param, query, body, request });
  if (result instanceof AnyResponse) return result;
  if (result === undefined) return new Response(null, { status: 204 });
  return new Response(JSON.stringify(result), { headers: { ...JSON_HEADERS } });
}

export function createApi(service: Service, routes: Route[]): Hono {
  const api = new Hono();
  for (const route of routes) {
    api.on(route.method, API_ROOT + route.path, (context) =>
      answer(service, route, context).catch(problemResponse),
    );
  }
  api.get("/healthz", () =>
    requireHealth(service).then(() => Response.json({ status: "ready" }), problemResponse),
  );
  api.notFound(({ req }) =>
    problemResponse(new Problem("not-found", `No route for ${req.method} ${req.path}.`)),
  );
  return api;
}

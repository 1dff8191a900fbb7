import type { RequestListener } from "node:http";
import { logger } from "./logger";
import { packageRoot } from "./package-root";

async function loadNext(hostname: string, port: number) {
  const { default: next } = await import("next");
  const app = next({ dir: packageRoot, dev: false, hostname, port });
  await app.prepare();
  return app.getRequestHandler();
}

/** Loaded for the first page: it takes a second, which after a restart belongs to the agents coming back. */
export function servePages(hostname: string, port: number): RequestListener {
  let ready: ReturnType<typeof loadNext> | undefined;
  return async (request, response) => {
    // A layout cannot see its own address, which sign-in must return to.
    request.headers["x-page-path"] = request.url;
    try {
      ready ??= loadNext(hostname, port);
      await (await ready)(request, response);
    } catch (error) {
      logger.error({ error }, "a page could not be served; has `npm run build` been run?");
      if (!response.headersSent) response.writeHead(500);
      response.end("The page could not be served. The server's log has the cause.");
    }
  };
}

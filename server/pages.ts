import type { RequestListener } from "node:http";
import { logger } from "./logger";
import { packageRoot } from "./package-root";

/** Next takes a second to load, so agents are served meanwhile and the first page waits for it. */
export function servePages(hostname: string, port: number): RequestListener {
  const ready = import("next").then(async ({ default: next }) => {
    const app = next({ dir: packageRoot, dev: false, hostname, port });
    await app.prepare();
    return app.getRequestHandler();
  });
  ready.catch((error) => logger.error({ error }, "the pages could not be loaded; run `npm run build`"));
  return (request, response) => {
    // A layout cannot see its own address, which sign-in must return to.
    request.headers["x-page-path"] = request.url;
    ready
      .then((handle) => handle(request, response))
      .catch(() =>
        response.writeHead(500).end("The pages could not be loaded. The server's log has the cause."),
      );
  };
}

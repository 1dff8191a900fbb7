import { type Feature, stopAll } from "@/server/service";
import { serveAgentSockets } from "@/server/sockets/agent";
import { keepLeases } from "./automation";
import { countBacklogs } from "./backlog";
import { enforceDeadlines } from "./expire";
import { followRequests } from "./feed";
import { resettleOnChange } from "./resettle";
import { requestRoutes } from "./routes";

export const requestsFeature: Feature = {
  routes: requestRoutes,
  start: (service) =>
    stopAll(
      [followRequests, keepLeases, enforceDeadlines, countBacklogs, resettleOnChange, serveAgentSockets].map(
        (start) => start(service),
      ),
    ),
};

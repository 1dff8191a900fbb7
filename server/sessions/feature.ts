import { retentionOf } from "@/server/audit/erase/retention";
import { type Feature, stopAll } from "@/server/service";
import { saveSightings } from "./activity";
import { sessionRoutes } from "./routes";
import { pruneTimelines } from "./timeline";

export const sessionsFeature: Feature = {
  routes: sessionRoutes,
  start(service) {
    const { timelineDays } = retentionOf(service.config);
    return stopAll([saveSightings(service), pruneTimelines(service, timelineDays)]);
  },
};

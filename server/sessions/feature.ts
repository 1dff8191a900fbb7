import { z } from "zod";
import { hostSettings } from "@/server/config";
import { type Feature, stopAll } from "@/server/service";
import { saveSightings } from "./activity";
import { sessionRoutes } from "./routes";
import { pruneTimelines } from "./timeline";

const Settings = z.object({
  COUNTERSIGN_TIMELINE_DAYS: z.coerce.number().positive().max(36_500).default(30),
});

export const sessionsFeature: Feature = {
  routes: sessionRoutes,
  start(service) {
    const { COUNTERSIGN_TIMELINE_DAYS } = hostSettings(service.config, Settings);
    return stopAll([saveSightings(service), pruneTimelines(service, COUNTERSIGN_TIMELINE_DAYS)]);
  },
};

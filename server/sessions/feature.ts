import { z } from "zod";
import { parseOrRefuse } from "@/core/problem";
import { SessionReport } from "@/core/wire/session-events";
import { Name } from "@/core/wire/text";
import { hostSettings } from "@/server/config";
import { route } from "@/server/http/route";
import { type Feature, stopAll } from "@/server/service";
import { saveSightings } from "./activity";
import { reportEvents } from "./report";
import { pruneTimelines } from "./timeline";

const Settings = z.object({
  COUNTERSIGN_TIMELINE_DAYS: z.coerce.number().positive().max(36_500).default(30),
});

export const sessionsFeature: Feature = {
  routes: [
    route({
      method: "POST",
      path: "/sessions/:id/events",
      summary: "Report prompts, outcomes and the ends of turns",
      access: "report",
      body: SessionReport,
      handle: ({ service, principal, param, body }) =>
        reportEvents(service, principal, parseOrRefuse(Name, param("id")), body),
    }),
  ],
  start(service) {
    const { COUNTERSIGN_TIMELINE_DAYS } = hostSettings(service.config, Settings);
    return stopAll([saveSightings(service), pruneTimelines(service, COUNTERSIGN_TIMELINE_DAYS)]);
  },
};

import { HOUR_MS } from "@/core/durations";
import { Insights, InsightsQuery } from "@/core/wire/insights";
import { route } from "@/server/http/route";
import { repeat } from "@/server/repeat";
import type { Feature } from "@/server/service";
import { readInsights } from "./read";
import { pruneHourlyTallies } from "./tally";

const PRUNE_MS = HOUR_MS;

export const insightsFeature: Feature = {
  routes: [
    route({
      method: "GET",
      path: "/insights",
      summary: "Who decided requests, how long agents waited, and what people were asked most",
      access: "read",
      query: InsightsQuery,
      response: Insights,
      handle: ({ service, principal, query }) => readInsights(service, principal, query.period),
    }),
  ],
  start: ({ database }) =>
    repeat("pruning hourly tallies", PRUNE_MS, () => pruneHourlyTallies(database)).stop,
};

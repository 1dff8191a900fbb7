import { route } from "@/server/http/route";
import { findRequest } from "@/server/requests/find";
import type { Feature } from "@/server/service";
import { issueChallenge } from "./passkey";

export const reviewsFeature: Feature = {
  routes: [
    route({
      method: "POST",
      path: "/requests/:id/challenge",
      summary: "Get what a passkey must sign in order to allow this request",
      access: "decide",
      handle: async ({ service, principal, param }) =>
        issueChallenge(service, await findRequest(service, principal, param("id")), principal),
    }),
  ],
};

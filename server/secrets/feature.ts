import { toRequest } from "@/core/request/record";
import { Request } from "@/core/wire/request";
import { route } from "@/server/http/route";
import { findRequest } from "@/server/requests/find";
import type { Feature } from "@/server/service";
import { recordReveal } from "./reveal";
import { dropSecretAnswers } from "./secret-answers";

export const secretsFeature: Feature = {
  routes: [
    route({
      method: "POST",
      path: "/requests/:id/reveal",
      summary: "Read a request with its secrets revealed, which is recorded",
      access: "read",
      response: Request,
      async handle({ service, principal, param }) {
        const request = await findRequest(service, principal, param("id"));
        await recordReveal(service, principal, request);
        return toRequest(request);
      },
    }),
  ],
  start: (service) => dropSecretAnswers(service).stop,
};

import { Principal } from "@/core/wire/principal";
import { route } from "@/server/http/route";
import { repeat } from "@/server/repeat";
import type { Feature } from "@/server/service";

const me = route({
  method: "GET",
  path: "/me",
  summary: "Who is calling",
  access: "identify",
  response: Principal,
  handle: ({ principal }) => principal,
});

export const accountsFeature: Feature = {
  routes: [me],
  start: (service) => repeat("saving last contacts", 5000, () => service.accounts.contacts.save()).stop,
};

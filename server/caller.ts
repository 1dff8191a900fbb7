import type { Principal } from "@/core/wire/principal";
import type { Credential } from "./accounts/credential";
import type { Service } from "./service";

/** Establishes who is calling, as of now. The verbs ask again whenever the epoch moves, so a revocation bites. */
export type Caller = () => Promise<Principal>;

export const callerOf =
  (service: Service, credential: Credential): Caller =>
  () =>
    service.accounts.identify(credential);

import type { Request } from "@/core/wire/request";

/** Time for the server's own word of the expiry to arrive first. */
const GRACE_MS = 2000;

/** When to stop waiting for a new request. Both times are the server's, so this machine's clock may be wrong. */
export const patienceFor = (request: Request): number =>
  Date.parse(request.deadline) - Date.parse(request.createdAt) + GRACE_MS;

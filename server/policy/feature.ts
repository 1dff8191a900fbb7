import type { Feature } from "@/server/service";
import { policyRoutes } from "./routes";

export const policyFeature: Feature = { routes: policyRoutes };

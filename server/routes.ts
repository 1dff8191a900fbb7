import { features } from "./features";
import { API_ROOT } from "./http/api";
import { openApiRoute } from "./http/openapi";

const ofFeatures = features.flatMap((feature) => feature.routes ?? []);

export const routes = [...ofFeatures, openApiRoute(ofFeatures, API_ROOT)];

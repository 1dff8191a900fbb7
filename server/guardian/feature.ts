import type { Feature } from "@/server/service";
import { guardianModel } from "./model";

export const guardianFeature: Feature = { start: (service) => void guardianModel(service) };

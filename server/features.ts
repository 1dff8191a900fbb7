import type { Feature } from "./service";

/** Started in this order, and stopped in reverse. */
export const features: Feature[] = [];

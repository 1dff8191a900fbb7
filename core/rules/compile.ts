import { readRules, type WrittenRule } from "./read-rules";
import { type Layer, mergeSettings, type Settings } from "./settings";

export type { Layer };

export interface Rules {
  settings: Settings;
  list: WrittenRule[];
}

/** `machine` is the name that a layer's `machines` list is compared with. */
export function compileRules(layers: Layer[], _machine?: string): Rules {
  return { settings: mergeSettings(layers), list: layers.flatMap(({ policy }) => readRules(policy).rules) };
}

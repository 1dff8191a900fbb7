import type { Adapter } from "./adapter";
import { claude } from "./claude/adapter";
import { codex } from "./codex/adapter";

export const adapters: Adapter[] = [claude, codex];

/** For help and errors. */
export const ADAPTER_NAMES = adapters.map(({ name }) => name).join(", ");

export function adapterNamed(name: string | undefined): Adapter {
  const adapter = adapters.find((candidate) => [candidate.name, candidate.agent].includes(name ?? ""));
  if (adapter) return adapter;
  throw new Error(`Unknown agent "${name}". Choose from: ${ADAPTER_NAMES}.`);
}

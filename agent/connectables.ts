import { acp } from "./acp/setup";
import type { Connectable } from "./adapter";
import { adapterNamed, adapters } from "./adapters";

/** The agents that run hooks, and the proxy for those that do not. */
export const connectables: Connectable[] = [...adapters, acp];

export const connectableNamed = (name: string): Connectable => (name === acp.name ? acp : adapterNamed(name));

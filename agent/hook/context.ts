import type { Adapter } from "../adapter";
import type { Link } from "./link";
import type { SessionMemory } from "./session";

/** What one run of the hook works with. */
export interface HookContext {
  adapter: Adapter;
  link: Link;
  memory: SessionMemory;
  /** The agent's process, noted before it could have gone. */
  parentPid: number;
}

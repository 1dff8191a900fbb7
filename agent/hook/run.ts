import type { Adapter } from "../adapter";
import { messageOf } from "../client/failure";
import { readConnection } from "../machine/connection";
import { decide, howToReconnect } from "./decide";
import { Link } from "./link";
import { report } from "./report";
import { SessionMemory } from "./session";

export interface HookOptions {
  parentPid: number;
  /** Set by managed settings: the only server whose answers count. */
  pinnedUrl?: string;
}

/** Gives what the hook prints. A call that cannot be checked is denied. */
export async function runHook(
  adapter: Adapter,
  payload: unknown,
  options: HookOptions,
): Promise<object | undefined> {
  const input = adapter.read(payload);
  const { call } = input;
  try {
    const connection = readConnection(adapter.name);
    if (!connection || (options.pinnedUrl && connection.url !== options.pinnedUrl)) {
      throw new Error(`this machine is not connected. ${howToReconnect(adapter.name, options.pinnedUrl)}`);
    }
    const link = new Link(adapter.name, connection);
    const context = {
      adapter,
      link,
      memory: new SessionMemory(adapter, input),
      parentPid: options.parentPid,
    };
    return call ? adapter.write(await decide(context, call, input.cwd), call) : await report(context, input);
  } catch (error) {
    const message = `Countersign could not check this call: ${messageOf(error)}`;
    return call && adapter.write({ kind: "deny", message }, call);
  }
}

import { homedir } from "node:os";
import { join } from "node:path";

export const countersignHome = () => join(homedir(), ".countersign");

/** Owned by root: the code that managed hooks run. */
export const MANAGED_HOME =
  process.platform === "darwin" ? "/Library/Application Support/Countersign" : "/etc/countersign";

/** One agent's token, cached rules and sessions. */
export const agentFolder = (name: string, home = countersignHome()) => join(home, "agents", name);

export const bundleFolder = (home: string) => join(home, "bundle");

export const launcherPath = (home = countersignHome()) => join(home, "bin", "countersign");

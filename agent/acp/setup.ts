import spawn from "cross-spawn";
import type { Connectable } from "../adapter";
import { launcherPath } from "../machine/home";
import { broken, type Diagnosis, ok } from "../setup/setup";

const nothing = async () => {};

/** The editor's own settings are out of sight, but the command that they name can be tried. */
async function diagnose(): Promise<Diagnosis> {
  const starts = spawn.sync(launcherPath(), ["acp", "--help"], { timeout: 15_000 }).status === 0;
  const finding = starts
    ? ok(`An editor can start the proxy as \`${launcherPath()} acp -- COMMAND\`.`)
    : broken(`${launcherPath()} does not start. Run \`countersign connect acp\`.`);
  return { findings: [finding] };
}

/** The editor starts the proxy, so connecting only saves the bundle, the token and the rules. */
export const acp: Connectable = {
  name: "acp",
  title: "The ACP proxy",
  loadSetup: async () => ({
    isInstalled: () => false,
    hasManagedHooks: () => false,
    install: async (_target, { dialogue }) =>
      dialogue.say("In your editor, put `countersign acp --` before the command that starts the agent."),
    uninstall: nothing,
    installManaged: () => Promise.reject(new Error("The ACP proxy has no managed settings.")),
    uninstallManaged: nothing,
    diagnose,
  }),
};

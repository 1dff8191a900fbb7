import type { Connectable } from "../adapter";

const nothing = async () => {};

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
    diagnose: async () => ({ findings: [] }),
  }),
};

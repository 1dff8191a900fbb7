import type { Duplex } from "node:stream";
import { quoteWords } from "@/core/shell/quote";
import type { Environment, Launcher } from "../process";
import { INSTALL_ADVICE, NoSandbox } from "./no-sandbox";

// Descriptor 3 leads into the sandbox. The command and its environment go in by it, so that a variable such as
// LD_PRELOAD cannot reach the programs that build the sandbox. So do signals, which would kill bubblewrap outright.

/** What the sandbox starts with. */
export const BOOTSTRAP = `IFS= read -r -d '' countersign_script <&3 && eval "$countersign_script"`;

function scriptFor(command: readonly string[], env: Environment): string {
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value !== undefined && /^\w+$/.test(name) ? `${name}=${value.replaceAll("\0", "")}` : [],
  );
  // On Linux the command would share its process group with helpers that each pass a signal on again.
  const ownGroup = process.platform === "linux" ? '"$(command -v setsid)" --' : "";
  return `
    ( (while read -r name; do kill -s "$name" -- -$$ || kill -s "$name" $$; done) <&3 >/dev/null 2>&1 & )
    set -- ${ownGroup}
    ${quoteWords(["export", ...variables])} 2>/dev/null
    echo started >&3
    exec -- "$@" ${quoteWords(command)} 3>&-`;
}

interface Passage {
  /** Runs `BOOTSTRAP` in the sandbox. */
  line: string;
  searchPath: string;
  /** The sandbox's own folder for temporary files. */
  temporary: string;
}

export const launcherThrough =
  ({ line, searchPath, temporary }: Passage): Launcher =>
  (command, env) => ({
    words: ["/bin/sh", "-c", `exec ${line}`],
    // A first-level bash whose input is a socket takes itself for a remote shell, and reads ~/.bashrc.
    env: { PATH: searchPath, SHLVL: "1" },
    detached: true,
    hasChannel: true,
    attach(child) {
      const channel = child.stdio[3] as Duplex;
      let started = false;
      const closed = new Promise((resolve) => channel.on("close", resolve));
      channel.on("error", () => {}).on("data", () => (started = true));
      channel.write(`${scriptFor(command, { ...env, TMPDIR: temporary })}\0`);
      return {
        signal: (name) => (name === "SIGKILL" ? child.kill(name) : channel.write(`${name.slice(3)}\n`)),
        async finish(errors) {
          channel.end();
          await closed;
          if (!started)
            throw new NoSandbox(`The sandbox could not start. ${INSTALL_ADVICE}\n${errors}`.trim());
        },
      };
    },
  });

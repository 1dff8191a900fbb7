import { homedir } from "node:os";
import { quoteWords } from "@/core/shell/quote";
import { onWindows } from "../machine/platform";

// How each platform starts Node for us.

/** With these a repository's settings could run its code inside a hook, or send the hook's calls elsewhere. */
const DROPPED = ["NODE_OPTIONS", "NODE_PATH", "NODE_COMPILE_CACHE", "NODE_USE_ENV_PROXY", "OPENSSL_CONF"];

/** Whoever starts cmd quotes the words that have spaces, and no others. */
const escapeForCmd = (word: string) => (/\s/.test(word) ? word : word.replace(/[&|<>^()]/g, "^$&"));

/** PowerShell takes typographic apostrophes for quotes too. */
const quoteForPowerShell = (word: string) => `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;

/** A program and its arguments, for an agent that starts hooks with no shell. */
export const hookAsProgram = (words: string[]): string[] =>
  onWindows()
    ? [
        process.env.ComSpec ?? "cmd.exe",
        "/d",
        "/c",
        ...DROPPED.flatMap((name) => ["set", `${name}=&&`]),
        ...words.map(escapeForCmd),
      ]
    : ["/usr/bin/env", ...DROPPED.flatMap((name) => ["-u", name]), ...words];

/** A line for the user's shell. With `exec` the hook's parent is the agent, whose end it can then notice. */
export const hookAsShellLine = (words: string[]): string =>
  onWindows()
    ? `${DROPPED.map((name) => `$env:${name} = $null; `).join("")}& ${words.map(quoteForPowerShell).join(" ")}`
    : `exec ${quoteWords(hookAsProgram(words))}`;

export const throughShell = (line: string): string[] =>
  onWindows() ? ["powershell.exe", "-NoProfile", "-Command", line] : ["/bin/sh", "-c", line];

/** The text of a script that runs a file with its own arguments added. `doctor` must start even once that Node is gone. */
export function launcherScript(node: string, file: string): string {
  if (!onWindows()) {
    const choice = `node=${quoteWords([node])}; [ -x "$node" ] || node=node`;
    return `#!/bin/sh\n${choice}\nexec "$node" ${quoteWords([file])} "$@"\n`;
  }
  // cmd reads a script in the console's code page, which would garble an accent in the user's name.
  const literal = (text: string) => text.replaceAll("%", "%%");
  const quoted = [node, file].map(
    (word) => `"${literal(word).replace(literal(`${homedir()}\\`), "%USERPROFILE%\\")}"`,
  );
  return `@${quoted.join(" ")} %*\r\n`;
}

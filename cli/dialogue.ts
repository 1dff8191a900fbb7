import { openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { isatty, ReadStream } from "node:tty";
import { attempt } from "@/agent/machine/files";
import { onWindows } from "@/agent/machine/platform";
import type { Dialogue } from "@/agent/setup/setup";

/** Questions go through the terminal device, since under `curl … | node` standard input is the script. */
export const terminalDialogue = (agreesToAll = false): Dialogue => ({
  say: (line) => console.log(line),
  async confirm(question) {
    if (agreesToAll) return true;
    const terminal = isatty(1)
      ? attempt(() => openSync(onWindows() ? "\\\\.\\CONIN$" : "/dev/tty", "r+"))
      : undefined;
    if (terminal === undefined) return false;
    const input = new ReadStream(terminal);
    const prompt = createInterface({ input, output: process.stdout, terminal: false });
    const answer = await prompt.question(`${question} [y/N] `);
    prompt.close();
    input.destroy();
    return /^y/i.test(answer.trim());
  },
});

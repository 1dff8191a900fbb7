import { stringify } from "smol-toml";
import type { Handlers } from "../setup/hook-entries";
import { appendToml, parseToml } from "../setup/toml-edits";

const START = "# Countersign's hooks: `countersign disconnect` removes them.";
const END = "# End of Countersign's hooks.";
const BLOCK = new RegExp(`(\\r?\\n)?${START}[^]*?${END}\\r?\\n?`);

export function addTomlHandlers(text: string, handlers: Handlers): string {
  parseToml(text);
  const tables = Object.entries(handlers).map(
    ([event, handler]) => `[[hooks.${event}]]\n[[hooks.${event}.hooks]]\n${stringify(handler).trim()}\n`,
  );
  const block = `${START}\n${tables.join("\n")}${END}\n`;
  if (text.replaceAll("\r\n", "\n").includes(block)) return text;
  const changed = appendToml(removeTomlHandlers(text), block);
  try {
    parseToml(changed);
  } catch {
    throw new Error(
      "its hooks are written inline, so none can be added. Write them as [[hooks.EVENT]] tables.",
    );
  }
  return changed;
}

export const removeTomlHandlers = (text: string) => text.replace(BLOCK, "");

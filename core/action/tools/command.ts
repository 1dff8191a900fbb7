import { quoteWords } from "../../shell/quote";
import type { CommandAction } from "../action";
import { patchInShell } from "../patch";
import { type Place, resolvePath } from "../paths";
import { resolveChanges } from "./edit";
import { fetchOf } from "./fetch";
import { optionalText, requirePath, requireText, type ToolParser } from "./input";

const commandText = (value: unknown): string =>
  Array.isArray(value)
    ? quoteWords(value.map((word) => requireText(word, "each word of command")))
    : requireText(value, "command");

const directoryOf = (value: unknown, place: Place): string =>
  value
    ? requirePath(optionalText(value)?.replace(/^file:\/\//, ""), "the directory", place)
    : place.directory;

export const parseCommand: ToolParser = ({ tool, input, facts, session }, place) => {
  const action: CommandAction = {
    kind: "command",
    command: commandText(input.command ?? input.cmd),
    dialect: tool === "PowerShell" ? "powershell" : "posix",
    directory: directoryOf(input.workdir, place),
    tty: facts?.tty === true || input.tty === true,
    description: optionalText(input.description),
  };
  const url = session.agent === "codex" && /^network-access (\S+)$/.exec(action.description ?? "")?.[1];
  const fetch = url && fetchOf(url);
  if (fetch) return { ...fetch, command: action };

  const patch = action.dialect === "posix" && patchInShell(action.command);
  if (!patch) return action;
  const directory = resolvePath(patch.directory ?? ".", place, action.directory);
  return { kind: "edit", changes: resolveChanges(patch.changes, place, directory), throughShell: true };
};

/** Monitor can also watch a WebSocket, which runs nothing. */
export const parseMonitor: ToolParser = (call, place) =>
  call.input.command === undefined ? { kind: "other" } : parseCommand(call, place);

export const parseTerminalInput: ToolParser = ({ input }, place) => ({
  kind: "terminal-input",
  text: requireText(input.chars ?? "", "chars"),
  directory: directoryOf(input.cwd, place),
});

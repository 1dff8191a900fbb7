import { parse } from "unbash";
import { DECISIONS, type Prompt, type PromptParams } from "./prompt";

export interface CommandParams extends PromptParams {
  kind?: string;
  approvalId?: string | null;
  environmentId?: string | null;
  command?: string | null;
  cwd?: string | null;
  networkApprovalContext?: { host: string; protocol: string } | null;
  additionalPermissions?: object | null;
  proposedExecpolicyAmendment?: string[] | null;
}

/** The model may name any program as its shell, and only a real one can be left off the card. */
const SYSTEM_SHELL = /^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(ba|z)?sh$/;
const PROTOCOLS: Record<string, string> = { socks5Tcp: "socks5-tcp", socks5Udp: "socks5-udp" };

/** Codex quotes an argument list into one string, in which nothing is meant to expand. */
function argumentsOf(quoted: string): string[] {
  const { commands, errors } = parse(quoted);
  const command = commands[0]?.command;
  if (errors?.length || commands.length !== 1 || command?.type !== "Command" || !command.name) return [];
  const words = [...command.prefix, command.name, ...command.suffix];
  return words.every((word) => word.type === "Word") ? words.map((word) => word.value) : [];
}

/** The script as the model wrote it, which is also how the hooks report it. */
function scriptOf(quoted: string): string {
  const [shell = "", flag = "", script, ...rest] = argumentsOf(quoted);
  const isWrapped = SYSTEM_SHELL.test(shell) && /^-l?c$/.test(flag) && rest.length === 0;
  return isWrapped && script !== undefined ? script : quoted;
}

function networkPrompt({ host, protocol }: { host: string; protocol: string }, itemId = "") {
  // Only the item's id names the port: network#environment#protocol#host#port#…
  const port = /^network#[^#]*#[^#]*#[^#]*#(\d+)/.exec(itemId)?.[1];
  const name = host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
  const url = `${PROTOCOLS[protocol] ?? protocol}://${name}${port ? `:${port}` : ""}`;
  return { tool: "WebFetch", input: { url } };
}

export function readCommand(params: CommandParams): Prompt | undefined {
  const { kind = "command", command, networkApprovalContext: network, environmentId } = params;
  const common = { ...DECISIONS, reason: params.reason ?? undefined, cwd: params.cwd ?? undefined };
  if (kind === "command" && network) return { ...common, ...networkPrompt(network, params.itemId) };
  if (typeof command !== "string") return undefined;

  const callId = params.approvalId ?? params.itemId;
  const extras = {
    additional_permissions: params.additionalPermissions ?? undefined,
    environment: environmentId && environmentId !== "local" ? environmentId : undefined,
  };
  if (kind === "command") {
    const prefix = params.proposedExecpolicyAmendment ?? undefined;
    const input = { command: scriptOf(command), prefix_rule: prefix, ...extras };
    return { ...common, callId, tool: "Bash", input };
  }
  const [, option, terminal, chars, ...rest] = argumentsOf(command);
  if (kind !== "writeStdin" || option !== "--session-id" || chars === undefined || rest.length > 0)
    return undefined;
  const input = { session_id: Number(terminal), chars, ...extras };
  return { ...common, callId, tool: "write_stdin", input, facts: { tty: true } };
}

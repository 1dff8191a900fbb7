import type { Command } from "commander";

/** The commands that run on an agent's machine. Both the full package and the agent bundle have them. */
export function registerAgentCommands(program: Command): void {
  program
    .command("ask")
    .description("ask for approval from a script; exits 0 only on allow")
    .requiredOption("--tool <name>", "what is being asked for, such as Bash or Deploy")
    .requiredOption("--input <json>", "the tool's input as a JSON object, or - for standard input")
    .option("--reason <text>", "why, for the reviewer")
    .option("--timeout <seconds>", "give up after this long (default: the policy's deadline)")
    .option("--session <id>", "groups requests that belong together")
    .option("--json", "print the request as JSON")
    .action(async (options) => (await import("./commands/ask")).ask(options));
}

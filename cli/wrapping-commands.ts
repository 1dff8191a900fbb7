import { type Command, Option } from "commander";
import { parseSeconds } from "./arguments";

const CI_DEADLINE_SECONDS = 600;

const CI_HELP = `
Environment:
  COUNTERSIGN_URL and COUNTERSIGN_TOKEN. COUNTERSIGN_RUN_URL where the link to the run is not found by itself

Exit codes:
  The agent's own if it failed, or else 3 if a call was denied, stopped or expired, 1 or 2 any other failure

Example:
  countersign ci -- claude -p "Fix the failing test"`;

/** The commands that start an agent themselves. Each has a hidden twin, which tidies up after it is killed. */
export function registerWrappingCommands(program: Command): void {
  program
    .command("acp")
    .description("stand between an editor and an Agent Client Protocol agent")
    .usage("-- <command...>")
    .argument("<command...>", "what starts the agent")
    .addHelpText("after", "\nExamples:\n  countersign acp -- opencode acp\n  countersign acp -- gemini --acp")
    .action(async (command) => (await import("./commands/acp")).acp(command));
  program
    .command("acp-withdraw <ids...>", { hidden: true })
    .action(async (ids) => (await import("./commands/acp")).withdrawLeftovers(ids));

  program
    .command("ci")
    .description("run Claude Code or Codex in a CI job, and fail if a call was refused")
    .usage("[options] -- <command...>")
    .argument("<command...>", "what starts the agent")
    .option("--agent <name>", "claude or codex, where the command's name does not say")
    .addOption(
      new Option("--timeout <seconds>", "wait this long for each decision")
        .env("COUNTERSIGN_TIMEOUT")
        .argParser(parseSeconds)
        .default(CI_DEADLINE_SECONDS),
    )
    .option("--allow-refusals", "list refused calls, but do not fail because of them")
    .addHelpText("after", CI_HELP)
    .action(async (command, options) => (await import("./commands/ci")).ci(command, options));
  program
    .command("ci-tidy <agent>", { hidden: true })
    .action(async (agent) => (await import("./commands/ci")).tidy(agent));
}

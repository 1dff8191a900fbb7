import { type Command, Option } from "commander";
import { examples, withExitCodes } from "./program";
import { registerSuggestCommand } from "./suggest-command";

const CHECK_EXAMPLES = `
Examples:
  countersign policy check policy.yaml --command "git push origin main"
  countersign policy check --batch < cases.jsonl`;

const SYNC_HELP = `
The server and a person's token come from COUNTERSIGN_URL and COUNTERSIGN_TOKEN.
FILE.version records which version the file was last in step with.

Examples:
  countersign policy pull policy.yaml
  countersign policy push shop.yaml --repository github.com/acme/shop --note "Allow the linter"`;

const withLayer = (command: Command): Command =>
  command
    .addOption(
      new Option("--layer <layer>", "by default the narrowest that the other options name").choices([
        "organisation",
        "team",
        "repository",
      ]),
    )
    .option("--team <name>", "needed only where there are several")
    .option("--repository <name>", "such as github.com/acme/shop")
    .addHelpText("after", SYNC_HELP);

export function registerPolicyCommands(program: Command): void {
  const policy = program
    .command("policy")
    .description("work with policy files")
    .addHelpText("after", examples("policy check policy.yaml"));
  withExitCodes(policy.command("check [file]"), "0 valid, whatever the ruling, 1 invalid or not readable")
    .description("check a policy file, or rule on JSON Lines with --batch; needs no server")
    .option("--batch", "read {policy, tool, input, cwd, home} lines from standard input")
    .option("--command <command>", "show the policy's ruling on a shell command")
    .option("--cwd <directory>", "the project's root, for --command")
    .option("--json", "print the errors, warnings and ruling as JSON")
    .addHelpText("after", CHECK_EXAMPLES)
    .action(async (file, options, command: Command) => {
      if (Boolean(file) === Boolean(options.batch))
        command.error("error: give either a policy file or --batch");
      const { checkBatch, checkFile } = await import("./commands/policy-check");
      if (options.batch) await checkBatch();
      else process.exitCode = await checkFile(file, options);
    });
  withLayer(policy.command("pull [file]"))
    .description("write a layer to a file, or print it")
    .option("--force", "overwrite changes to the file that were never pushed")
    .action(async (file, options) => (await import("./commands/policy-pull")).pull(file, options));
  withLayer(policy.command("push <file>"))
    .description("save a file as a layer's next version")
    .option("--note <text>", "why, for the history")
    .option("--force", "overwrite a version that was never pulled")
    .action(async (file, options) => (await import("./commands/policy-push")).push(file, options));
  registerSuggestCommand(policy);
}

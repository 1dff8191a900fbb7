import type { Command } from "commander";

const CHECK_EXAMPLES = `
Examples:
  countersign policy check policy.yaml --command "git push origin main"
  countersign policy check --batch < cases.jsonl`;

export function registerPolicyCommands(program: Command): void {
  program
    .command("policy")
    .description("work with policy files")
    .command("check [file]")
    .description("check a policy file, or rule on JSON Lines with --batch; needs no server")
    .option("--batch", "read {policy, tool, input, cwd, home} lines from standard input")
    .option("--command <command>", "show the policy's ruling on a shell command")
    .option("--cwd <directory>", "the project's root, for --command")
    .addHelpText("after", CHECK_EXAMPLES)
    .action(async (file, options, command: Command) => {
      if (Boolean(file) === Boolean(options.batch))
        command.error("error: give either a policy file or --batch");
      const { checkBatch, checkFile } = await import("./commands/policy-check");
      if (options.batch) await checkBatch();
      else process.exitCode = await checkFile(file, options);
    });
}

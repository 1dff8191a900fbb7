import { registerAgentCommands } from "./agent-commands";
import { createProgram, runProgram } from "./program";
import { registerSuggestCommand } from "./suggest-command";

const ONLY_A_PART = `This copy has only the commands for an agent's machine: --help lists them.
For the others, run \`npm run build\` in a clone of Countersign, and then \`npx countersign\` there.`;

const program = createProgram("Countersign on an agent's machine.", [registerAgentCommands]);
const policy = program.command("policy").description("learn rules from this machine");
registerSuggestCommand(policy);
for (const group of [program, policy]) group.showHelpAfterError(ONLY_A_PART);
runProgram(program);

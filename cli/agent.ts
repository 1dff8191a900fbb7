import { registerAgentCommands } from "./agent-commands";
import { createProgram, runProgram } from "./program";
import { registerSuggestCommand } from "./suggest-command";

runProgram(
  createProgram("Countersign on an agent's machine.", [
    registerAgentCommands,
    (program) =>
      registerSuggestCommand(program.command("policy").description("learn rules from this machine")),
  ]),
);

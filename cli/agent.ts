import { registerAgentCommands } from "./agent-commands";
import { createProgram, runProgram } from "./program";

runProgram(createProgram("Countersign on an agent's machine.", [registerAgentCommands]));

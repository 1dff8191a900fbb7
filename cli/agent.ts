import { Command } from "commander";
import { messageOf } from "@/agent/client/failure";
import { registerAgentCommands } from "./agent-commands";

const program = new Command("countersign").description("Countersign on an agent's machine.");
registerAgentCommands(program);
program.parseAsync().catch((error) => {
  console.error(`countersign: ${messageOf(error)}`);
  process.exitCode = 1;
});

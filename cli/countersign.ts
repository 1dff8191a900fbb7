#!/usr/bin/env node
import { registerAdminCommands } from "./admin-commands";
import { registerAgentCommands } from "./agent-commands";
import { registerAuditCommands } from "./audit-commands";
import { registerGuardianCommands } from "./guardian-commands";
import { registerPolicyCommands } from "./policy-commands";
import { createProgram, runProgram } from "./program";
import { registerServeCommand } from "./serve-command";

runProgram(
  createProgram("One queue in which a team approves what its coding agents want to do.", [
    registerServeCommand,
    registerAdminCommands,
    registerAgentCommands,
    registerAuditCommands,
    registerPolicyCommands,
    registerGuardianCommands,
  ]),
);

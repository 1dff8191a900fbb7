import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { quoteWords } from "@/core/shell/quote";
import { codexHome } from "../codex/paths";
import { attempt } from "../machine/files";
import { linesOf, type TranscriptFormat } from "./lines";

const Execution = z.object({
  type: z.literal("CommandExecution"),
  command: z.array(z.string()),
  cwd: z.string(),
  status: z.string(),
  /** Absent if it never started. */
  exit_code: z.number().nullish(),
});

const Line = z.object({
  payload: z.union([
    z.object({ item: Execution }),
    z.object({ call_id: z.string(), arguments: z.string() }),
    z.object({ call_id: z.string(), input: z.string() }),
    z.object({ cwd: z.string(), approval_policy: z.unknown(), approvals_reviewer: z.string().optional() }),
  ]),
});

const commandOf = (words: string[]): string =>
  words.length === 3 && /^-l?c$/.test(words[1] ?? "") ? String(words[2]) : quoteWords(words);

const COMMAND_LITERAL = /\bcmd["']?\s*:\s*(?:("(?:[^"\\]|\\.)*")|'([^'\\]*)'|`([^`\\]*)`)/;

/** The commands that ask to leave the sandbox, in a tool call's JSON or a script's JavaScript. */
const escalationsIn = (source: string): string[] =>
  source.split("tools.exec_command(").flatMap((call) => {
    const [, json, single, template] =
      (call.includes("require_escalated") && COMMAND_LITERAL.exec(call)) || [];
    return (json ? attempt<string>(() => JSON.parse(json)) : (single ?? template)) ?? [];
  });

/**
 * A command that stayed in the sandbox was approved by nobody, and a rule for it would let it out. Only the
 * model's own call says that it asked to leave, and only the execution says whether it then ran.
 */
export const codexTranscripts: TranscriptFormat = {
  agent: "Codex",
  folders: () => ["sessions", "archived_sessions"].map((name) => join(codexHome(), name)),
  async *read(file) {
    const escalations: string[] = [];
    const session = { agent: "codex", cwd: "", home: homedir() };
    const callOf = (command: string, workdir?: string) => ({
      tool: "Bash",
      input: { command, workdir },
      session,
    });
    let asksPerson = false;
    for await (const { payload } of linesOf(file, Line)) {
      if ("cwd" in payload) {
        session.cwd ||= payload.cwd;
        asksPerson = payload.approval_policy !== "never" && (payload.approvals_reviewer ?? "user") === "user";
      } else if ("call_id" in payload) {
        escalations.push(...escalationsIn("input" in payload ? payload.input : payload.arguments));
      } else {
        const { cwd, status, exit_code } = payload.item;
        const command = commandOf(payload.item.command);
        const escalated = escalations.includes(command);
        if (escalated) escalations.splice(escalations.indexOf(command), 1);
        const refused = status === "declined" || (escalated && typeof exit_code !== "number");
        const outcome = refused ? "refused" : escalated && asksPerson ? "approved" : "allowed";
        yield { call: callOf(command, cwd), outcome };
      }
    }
    // What a hook denies leaves no execution at all.
    for (const command of escalations) yield { call: callOf(command), outcome: "refused" };
  },
};

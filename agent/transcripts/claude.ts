import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { JsonObject } from "@/core/wire/text";
import { configFolder } from "../claude/settings";
import { linesOf, type RecordedCall, type TranscriptFormat } from "./lines";

const Line = z.object({
  cwd: z.string(),
  message: z.object({
    content: z.array(
      z.object({
        id: z.string().optional(),
        name: z.string().optional(),
        input: JsonObject.optional(),
        tool_use_id: z.string().optional(),
      }),
    ),
  }),
  permissionDecision: z
    .object({ decision: z.string(), source: z.string(), reasonType: z.string().optional() })
    .optional(),
});

/** What a mode let through was approved by nobody. A developer's own allow rule is a standing approval. */
function outcomeOf({ permissionDecision }: z.infer<typeof Line>): RecordedCall["outcome"] {
  if (!permissionDecision) return "unanswered";
  const { decision, source, reasonType } = permissionDecision;
  if (decision !== "accept") return "refused";
  return source !== "config" || reasonType === "rule" ? "approved" : "allowed";
}

export const claudeTranscripts: TranscriptFormat = {
  agent: "Claude Code",
  folders: () => [join(configFolder(), "projects")],
  async *read(file) {
    const open = new Map<string | undefined, RecordedCall["call"]>();
    let root: string | undefined;
    for await (const line of linesOf(file, Line)) {
      root ??= line.cwd;
      for (const { id, name, input, tool_use_id } of line.message.content) {
        const session = { agent: "claude", cwd: root, home: homedir() };
        if (id && name && input) open.set(id, { tool: name, input, session, facts: { cwd: line.cwd } });
        const call = open.get(tool_use_id);
        if (call) yield { call, outcome: outcomeOf(line) };
        open.delete(tool_use_id);
      }
    }
  },
};

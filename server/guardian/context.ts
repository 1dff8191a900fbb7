import type { Progress, RequestRecord } from "@/core/request/record";
import type { Service } from "@/server/service";
import { recentActivity } from "@/server/sessions/timeline";
import type { Case } from "./consult";

const RECENT = 20;

/** The user's own words and the agent's calls before this request. Tool output never reaches the server. */
export async function contextOf(
  service: Pick<Service, "database">,
  record: Pick<RequestRecord, "submission" | "createdAt"> & { machine: { id: string } },
): Promise<Pick<Case, "userPrompts" | "earlierCalls">> {
  const [{ prompts, calls }, refused] = await Promise.all([
    recentActivity(service, record, RECENT),
    service.database.prisma.request.findMany({
      where: {
        machineId: record.machine.id,
        sessionId: record.submission.session.id,
        status: { in: ["denied", "aborted"] },
      },
      select: { progress: true },
      orderBy: { createdAt: "desc" },
      take: 5 * RECENT,
    }),
  ]);
  // Codex reports a reason that was relayed to the model as if the user had typed it.
  const relayed = new Set(refused.map(({ progress }) => (JSON.parse(progress) as Progress).message?.trim()));
  return {
    userPrompts: prompts.filter((prompt) => !relayed.has(prompt.trim())),
    earlierCalls: calls.map(({ tool, input }) => ({ tool, input })),
  };
}

import { posix } from "node:path";
import { describeAnswer } from "@/core/answer/describe";
import type { Risk, Standing, Summary, Warning } from "@/core/card/card";
import { markHidden } from "@/core/card/marks";
import { type RequestRecord, toRequest } from "@/core/request/record";
import { showable, showableLine } from "@/server/secrets/mask";
import type { Examined } from "./examine";

const GIST_LENGTH = 140;
const NAME_LENGTH = 200;
export const SENTENCE_LENGTH = 600;

export function standingOf(record: RequestRecord): Standing {
  const { id, status, waitingFor, decidedBy, message, withdrawalCause, endedAt, deliveredAt, ranAt, trace } =
    toRequest(record);
  const { updatedInput } = record.progress;
  const edited = updatedInput?.command;
  return {
    id,
    revision: record.revision,
    status,
    waitingFor,
    decidedBy: decidedBy && { ...decidedBy, name: showableLine(decidedBy.name, NAME_LENGTH) },
    approvedBy: record.progress.votes?.map(({ name }) => showableLine(name, NAME_LENGTH)),
    message: message && showable(message),
    editedCommand: typeof edited === "string" ? showable(edited) : undefined,
    answer: updatedInput && edited === undefined ? showable(describeAnswer(updatedInput)) : undefined,
    withdrawalCause,
    endedAt,
    // One that ended on arrival was answered in the reply to it.
    deliveredAt: endedAt === record.createdAt.toISOString() ? endedAt : deliveredAt,
    ranAt,
    trace: trace.map(({ name, detail, rule: _, ...step }) => ({
      ...step,
      name: showableLine(name, NAME_LENGTH),
      detail: detail && showableLine(detail, SENTENCE_LENGTH),
    })),
  };
}

function riskOf(warnings: Warning[]): Risk {
  if (warnings.some(({ severity }) => severity === "serious")) return "high";
  return warnings.length > 0 ? "notable" : "low";
}

export function summaryOf({ record, action, layout, warnings }: Examined): Summary {
  const { agent, repository, cwd } = record.submission.session;
  const subagent = record.submission.facts?.subagent;
  return {
    ...standingOf(record),
    kind: action.kind,
    title: layout.title,
    gist: showableLine(layout.gist, GIST_LENGTH),
    risk: riskOf(warnings),
    machine: markHidden(record.machine.name),
    agent: markHidden(agent),
    subagent: subagent && showableLine(subagent.type ?? subagent.id, NAME_LENGTH),
    project: showableLine(repository ?? (posix.basename(cwd) || cwd), NAME_LENGTH),
    createdAt: record.createdAt.toISOString(),
    deadline: record.deadline.toISOString(),
  };
}

import type { Card } from "@/core/card/card";
import { MAX_PATH_LENGTH } from "@/core/limits";
import type { RequestRecord } from "@/core/request/record";
import { judge } from "@/server/requests/judge";
import { offersOf } from "@/server/requests/offers";
import { reviewsOf } from "@/server/reviews/standing";
import { showableLine } from "@/server/secrets/mask";
import type { Service } from "@/server/service";
import { recentActivity } from "@/server/sessions/timeline";
import { contentOf, type View } from "./content";
import { describeCall } from "./describe-call";
import { examine } from "./examine";
import { partsOf, reasonsOf } from "./explain";
import { SENTENCE_LENGTH, summaryOf } from "./summary";

const RUN_PATH_LENGTH = 80;

function originOf({ submission: { session, tool, facts } }: RequestRecord): Card["origin"] {
  const origin = {
    Tool: tool,
    Folder: session.cwd,
    Session: session.id,
    Subagent: facts?.subagent?.type ?? facts?.subagent?.id,
    "Agent's mode": facts?.agentMode,
  };
  return Object.entries(origin).flatMap(([name, value]) =>
    value ? { name, value: showableLine(value, MAX_PATH_LENGTH) } : [],
  );
}

/** Spelt as a browser will read it, so that the label shows where the link really leads. */
function runOf({ submission: { facts } }: RequestRecord): Card["run"] {
  if (!facts?.runUrl) return undefined;
  const { origin, pathname, search, hash } = new URL(facts.runUrl);
  return { url: origin + pathname + search + hash, label: origin + showableLine(pathname, RUN_PATH_LENGTH) };
}

export async function cardOf(service: Service, record: RequestRecord, view: View = {}): Promise<Card> {
  // Today's rules say nothing about why an old request ended as it did.
  const [judgement, activity, reviews] = await Promise.all([
    record.status === "pending" ? judge(service, record) : undefined,
    recentActivity(service, record),
    reviewsOf(service, record),
  ]);
  const examined = examine(record);
  const summary = summaryOf(examined);
  const content = contentOf(examined, view);
  const prompt = activity.prompts.at(-1);
  const showsEverything = content.page === content.pageCount && content.secrets === "none";
  return {
    ...summary,
    ...partsOf(judgement),
    content,
    warnings: examined.warnings.map(({ severity, text }) => ({
      severity,
      text: showableLine(text, SENTENCE_LENGTH),
    })),
    reasons: reasonsOf(record),
    claim: showableLine(examined.claim, SENTENCE_LENGTH) || undefined,
    run: runOf(record),
    prompt: prompt && showableLine(prompt, SENTENCE_LENGTH),
    recentCalls: activity.calls.map((call) => describeCall(call, record.submission.session)),
    origin: originOf(record),
    reviews,
    offers: judgement
      ? offersOf(record, judgement)
      : { session: false, always: false, answer: false, edit: false },
    routine: summary.risk === "low" && showsEverything && !record.progress.needsPerson,
  };
}

import { Problem } from "@/core/problem";
import type { RequestRecord } from "@/core/request/record";
import { decided, progressed, traced } from "@/core/request/transitions";
import { missingVotes, tally } from "@/core/request/votes";
import type { Person } from "@/core/wire/principal";
import type { Decision, Step } from "@/core/wire/request";
import { grantsFrom } from "@/server/grants/grant";
import type { Service } from "@/server/service";
import type { Change } from "./change";
import { withEditedCommand } from "./edit";
import type { Judgement } from "./judge";

/** A person's allow of a pending request that the rules do not deny. */
export interface Approval {
  record: RequestRecord;
  judgement: Judgement;
  person: Person;
  decision: Decision;
  step: Step;
}

async function castVote(service: Service, { record, person }: Approval) {
  const people = await service.accounts.people();
  const earlier = record.progress.votes ?? [];
  if (earlier.some((vote) => vote.personId === person.id)) {
    throw new Problem("conflict", "You have already allowed this. It needs somebody else's approval too.");
  }
  const vote = { personId: person.id, name: person.name, at: new Date().toISOString() };
  const voted = progressed(record, { votes: [...earlier, vote] });
  const missing = missingVotes(tally(voted, people));
  if (missing > 0 && missing === missingVotes(tally(record, people))) {
    throw new Problem("forbidden", "The review rule for this request does not count your approval.");
  }
  return { voted, complete: missing === 0 };
}

export async function approval(service: Service, given: Approval): Promise<Change> {
  const approval = given.decision.command === undefined ? given : await withEditedCommand(service, given);
  const { person, step } = approval;
  const grants = grantsFrom(approval);
  let record = approval.record;
  if (record.progress.reviews) {
    const { voted, complete } = await castVote(service, approval);
    if (!complete) return { next: traced(voted, [step]), type: "voted", actor: person };
    record = voted;
  }
  return { next: decided(traced(record, [step]), step, new Date()), actor: person, grants };
}

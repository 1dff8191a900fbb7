import { authorise } from "@/core/access";
import { Problem } from "@/core/problem";
import type { RequestRecord } from "@/core/request/record";
import { progressed } from "@/core/request/transitions";
import { missingVotes, type Tally, tally } from "@/core/request/votes";
import type { Approval } from "@/server/requests/approval";
import type { Service } from "@/server/service";
import { verifyProof } from "./passkey";

export interface Cast {
  record: RequestRecord;
  /** Nothing more is needed. */
  complete: boolean;
  /** For the audit entry. */
  details: Record<string, unknown>;
}

function whyNotCounted(open: Tally[], { record, person }: Approval): Problem {
  if (open.some(({ candidates }) => candidates.some(({ id }) => id === person.id))) {
    return new Problem(
      "forbidden",
      "This rule needs your passkey's signature. Allow it on the request's page.",
    );
  }
  if (record.progress.votes?.some((vote) => vote.personId === person.id)) {
    return new Problem("conflict", "You have already allowed this. It needs somebody else's approval too.");
  }
  const [{ requirement } = { requirement: undefined }] = open;
  const isOwner = requirement?.excludeOwner && record.machine.ownerId === person.id;
  const reason = isOwner ? "you own the machine that asks" : `you are not in the group ${requirement?.from}`;
  return new Problem("forbidden", `The review rule does not count your approval: ${reason}.`);
}

function breakGlass(open: Tally[], { record, person }: Approval): Cast {
  authorise(person, "administer");
  const sealed = open.find(({ requirement }) => !requirement.breakGlass);
  if (sealed)
    throw new Problem(
      "forbidden",
      `The review rule ${sealed.requirement.rule} does not allow breaking the glass.`,
    );
  return { record, complete: true, details: { brokeGlass: true } };
}

/** One person's allow under review rules. It is refused unless it brings the request nearer to passing. */
export async function castVote(service: Service, approval: Approval): Promise<Cast> {
  const { record, person, decision } = approval;
  const people = await service.accounts.people();
  const open = tally(record, people).filter(({ missing }) => missing > 0);
  if (decision.breakGlass) return breakGlass(open, approval);

  const passkey = decision.passkey && (await verifyProof(service, record, person, decision.passkey));
  const vote = {
    personId: person.id,
    name: person.name,
    at: new Date().toISOString(),
    withPasskey: passkey && true,
  };
  const others = record.progress.votes?.filter(({ personId }) => personId !== person.id) ?? [];
  const voted = progressed(record, { votes: [...others, vote] });
  const missing = missingVotes(tally(voted, people));
  if (missing > 0 && missing >= missingVotes(open)) throw whyNotCounted(open, approval);
  return { record: voted, complete: missing === 0, details: { passkey } };
}

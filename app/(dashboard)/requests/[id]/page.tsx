import { apiFromPage, visitor } from "@/app/api-from-page";
import { LiveRequest } from "@/components/card/live-request";
import { Override } from "@/components/guardian/actions";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { can } from "@/core/access";
import type { Card } from "@/core/card/card";

export const metadata = { title: "Request" };

async function GuardianDenial({ requestId }: { requestId: string }) {
  const { overriddenBy } = await apiFromPage<{ overriddenBy: string | null }>(
    `/requests/${requestId}/override`,
  );
  if (overriddenBy) {
    return (
      <Notice className="mt-3">
        {overriddenBy} overrode the guardian: the same action from that session passes once.
      </Notice>
    );
  }
  return can(await visitor(), "decide") && <Override requestId={requestId} />;
}

export default async function RequestPage({ params }: { params: Promise<{ id: string }> }) {
  const card = await apiFromPage<Card>(`/cards/${encodeURIComponent((await params).id)}?page=1`);
  return (
    <>
      <PageHeader
        title="Request"
        actions={
          <ButtonLink href={`/audit/requests/${card.id}`} variant="quiet" size="small">
            Audit trail
          </ButtonLink>
        }
      />
      <LiveRequest key={card.id} initial={card} />
      {card.status === "denied" && card.decidedBy?.stage === "guardian" && (
        <GuardianDenial requestId={card.id} />
      )}
    </>
  );
}

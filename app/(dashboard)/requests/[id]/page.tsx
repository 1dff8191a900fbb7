import { apiFromPage, visitor } from "@/app/api-from-page";
import { LiveRequest } from "@/components/card/live-request";
import { ActionButton } from "@/components/ui/action-button";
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
  if (!can(await visitor(), "decide")) return null;
  return (
    <div className="mt-3 space-y-2 px-1">
      <p className="text-muted">
        If the guardian was wrong, the same action from that session can pass once.
      </p>
      <ActionButton method="POST" path={`/requests/${requestId}/override`}>
        Override the guardian
      </ActionButton>
    </div>
  );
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

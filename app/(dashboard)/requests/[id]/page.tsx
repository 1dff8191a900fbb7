import { apiFromPage } from "@/app/api-from-page";
import { LiveRequest } from "@/components/card/live-request";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";
import type { Card } from "@/core/card/card";

export const metadata = { title: "Request" };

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
    </>
  );
}

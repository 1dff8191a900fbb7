import { Download } from "lucide-react";
import { apiFromPage, visitor } from "@/app/api-from-page";
import { EraseButton } from "@/components/audit/erase-button";
import { StoryLine } from "@/components/audit/story-line";
import { VerificationNotice } from "@/components/audit/verification";
import { LiveRequest } from "@/components/card/live-request";
import { buttonClass } from "@/components/ui/button";
import { List } from "@/components/ui/list";
import { PageHeader } from "@/components/ui/page-header";
import { can } from "@/core/access";
import type { Card } from "@/core/card/card";
import type { Story } from "@/core/wire/audit";

export const metadata = { title: "Audit trail" };

export default async function StoryPage({ params }: { params: Promise<{ id: string }> }) {
  const person = await visitor();
  const story = await apiFromPage<Story>(`/audit/requests/${encodeURIComponent((await params).id)}`);
  const card = story.readable ? await apiFromPage<Card>(`/cards/${story.id}?page=1`) : undefined;
  const erasable = can(person, "administer") && card && card.status !== "pending" && !story.erased;

  return (
    <>
      <PageHeader
        title="Audit trail"
        actions={
          <>
            {can(person, "audit") && (
              <a
                href={`/api/v1/audit/requests/${story.id}/receipt`}
                className={buttonClass({ size: "small" })}
              >
                <Download /> Receipt
              </a>
            )}
            {erasable && <EraseButton requestId={story.id} />}
          </>
        }
      />
      <div className="space-y-3">
        <VerificationNotice verification={story.verification} erased={story.erased} />
        {card && <LiveRequest key={card.revision} initial={card} />}
        <h2 className="px-1 pt-3 text-[15px] font-semibold md:px-0">In the log</h2>
        <List label="Entries">
          {story.entries.map((entry) => (
            <StoryLine key={entry.position} entry={entry} />
          ))}
        </List>
      </div>
    </>
  );
}

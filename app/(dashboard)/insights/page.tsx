import { ChartColumn } from "lucide-react";
import { apiFromPage, visitor } from "@/app/api-from-page";
import { GuardianPanel } from "@/components/insights/guardian-panel";
import { PromptsPanel } from "@/components/insights/prompts-panel";
import { ReachPanel } from "@/components/insights/reach-panel";
import { SeriesTable } from "@/components/insights/series-table";
import { StagesPanel } from "@/components/insights/stages-panel";
import { WaitsPanel } from "@/components/insights/waits-panel";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { visibleTeams } from "@/core/access";
import { formatCount } from "@/core/insights/format";
import { periods } from "@/core/insights/periods";
import { type Insights, InsightsQuery, Period } from "@/core/wire/insights";

export const metadata = { title: "Insights" };

function PeriodChoice({ chosen }: { chosen: Period }) {
  return (
    <nav aria-label="Period" className="flex gap-1">
      {Period.options.map((period) => (
        <ButtonLink
          key={period}
          href={`/insights?period=${period}`}
          size="small"
          variant={period === chosen ? "secondary" : "quiet"}
          aria-current={period === chosen ? "page" : undefined}
        >
          {periods[period].label}
        </ButtonLink>
      ))}
    </nav>
  );
}

export default async function InsightsPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, string>>;
}) {
  const whose = visibleTeams(await visitor()) ? "Your teams' requests" : "Every team's requests";
  const { period } = InsightsQuery.safeParse(await searchParams).data ?? InsightsQuery.parse({});
  const insights = await apiFromPage<Insights>(`/insights?period=${period}`);

  return (
    <>
      <PageHeader
        title="Insights"
        description={`${whose}, by ${insights.unit} in UTC. Each figure links to its requests.`}
        actions={<PeriodChoice chosen={period} />}
      />
      <Notice tone="warning" className="mb-3">
        {insights.behind > 0 &&
          `The newest ${formatCount(insights.behind)} records are not counted yet. They will be shortly.`}
      </Notice>
      {insights.total.requests === 0 ? (
        <EmptyState
          icon={ChartColumn}
          title={`No requests in the last ${periods[period].label}`}
          description="Once agents ask, this shows who decided, how long they waited and what people are asked most."
        />
      ) : (
        <div className="grid grid-cols-1 gap-3 lg:grid-cols-2">
          <StagesPanel insights={insights} />
          <ReachPanel insights={insights} />
          <WaitsPanel insights={insights} />
          <SeriesTable insights={insights} />
          <PromptsPanel insights={insights} />
          <GuardianPanel insights={insights} />
        </div>
      )}
    </>
  );
}

"use client";

import { Panel } from "@/components/ui/panel";
import { axisTop, formatCount, formatShare } from "@/core/insights/format";
import type { Figures, Insights } from "@/core/wire/insights";
import { ColumnChart, type Segment } from "./column-chart";
import { FigureLink, FigureList, requestsAddress } from "./figure-link";

const percentOf = ({ reachedPerson, requests }: Figures) =>
  requests > 0 ? (100 * reachedPerson) / requests : 0;

export const reachOf = (figures: Figures) => ({
  value: formatShare(figures.reachedPerson, figures.requests),
  href: requestsAddress(figures, { reached: "person" }),
});

function segmentsOf(figures: Figures): Segment[] {
  const { value, href } = reachOf(figures);
  return [{ reaches: percentOf(figures), colour: "text-accent", label: `${value} reached a person`, href }];
}

export function ReachPanel({ insights }: { insights: Insights }) {
  const { total, series, unit } = insights;
  return (
    <Panel title="Reached a person" description="Whether or not anyone answered.">
      <FigureList>
        <FigureLink label="Share of requests" {...reachOf(total)} />
        <FigureLink label="Prompts" {...reachOf(total)} value={formatCount(total.reachedPerson)} />
      </FigureList>
      <ColumnChart
        title={`Share of requests that reached a person, each ${unit}`}
        insights={insights}
        segmentsOf={segmentsOf}
        top={axisTop(Math.max(...series.map(percentOf)))}
        format={(percent) => `${percent}%`}
      />
    </Panel>
  );
}

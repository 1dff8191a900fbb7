"use client";

import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { formatCount, formatStart } from "@/core/insights/format";
import { deciders } from "@/core/insights/wording";
import type { Figures, Insights } from "@/core/wire/insights";
import { requestsAddress } from "./figure-link";
import { reachOf } from "./reach-panel";
import { stagesIn } from "./stages-panel";
import { percentiles, waitsOf } from "./waits-panel";

type Column = [heading: string, cellOf: (figures: Figures) => { value: string; href: string } | undefined];

function columnsFor(total: Figures): Column[] {
  return [
    ["Requests", (figures) => ({ value: formatCount(figures.requests), href: requestsAddress(figures) })],
    ...stagesIn(total).map(
      (stage): Column => [
        deciders[stage],
        (figures) => ({
          value: formatCount(figures.stages[stage]),
          href: requestsAddress(figures, { stage }),
        }),
      ],
    ),
    ["Reached a person", reachOf],
    ...percentiles.map(({ name }, index): Column => [`${name} wait`, (figures) => waitsOf(figures)[index]]),
  ];
}

/** The charts' figures and links, for a keyboard, a screen reader or a finger. */
export function SeriesTable({ insights: { total, series, unit } }: { insights: Insights }) {
  const [open, setOpen] = useState(false);
  const columns = columnsFor(total);
  const newestFirst = open ? series.filter(({ requests }) => requests > 0).reverse() : [];
  return (
    <div className="lg:col-span-2">
      <Button variant="quiet" size="small" aria-expanded={open} onClick={() => setOpen(!open)}>
        The charts as a table <ChevronRight className={open ? "rotate-90" : undefined} />
      </Button>
      <div hidden={!open} className="mt-2 overflow-x-auto rounded-xl border bg-surface">
        <table className="w-full text-right text-[13px] tabular-nums [&_:is(td,th)]:px-3 [&_:is(td,th)]:py-2 [&_th]:font-medium">
          <thead className="border-b align-bottom text-muted">
            <tr>
              <th className="text-left capitalize">{unit}</th>
              {columns.map(([heading]) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody className="divide-y whitespace-nowrap [&_a]:link">
            {newestFirst.map((figures) => (
              <tr key={figures.from}>
                <th scope="row" className="text-left">
                  {formatStart(figures.from, unit)}
                </th>
                {columns.map(([heading, cellOf]) => {
                  const cell = cellOf(figures);
                  return <td key={heading}>{cell ? <a href={cell.href}>{cell.value}</a> : "–"}</td>;
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

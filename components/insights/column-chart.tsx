import { formatStart } from "@/core/insights/format";
import type { Figures, Insights } from "@/core/wire/insights";

/** One part of a column, drawn from where the part below it ends. */
export interface Segment {
  reaches: number;
  /** A class that sets the text colour. */
  colour: string;
  label: string;
  href: string;
}

interface Props {
  title: string;
  insights: Insights;
  /** From the bottom up. */
  segmentsOf(figures: Figures): Segment[];
  top: number;
  format(value: number): string;
}

const GRID = [1, 0.5, 0];
const COLUMN_SHARE = 0.76;

const percent = (fraction: number) => `${(100 * fraction).toFixed(2)}%`;

/**
 * Laid out in percentages, so that it fits any width without scaling its text. Its links are left out of the
 * tab order, which would be hundreds long: the page's table has them all. Its users are client components,
 * so that the page carries their figures, not a second copy of every shape.
 */
export function ColumnChart({ title, insights: { series, unit }, segmentsOf, top, format }: Props) {
  const labelled = [0, Math.floor(series.length / 2), series.length - 1].flatMap(
    (index) => series[index] ?? [],
  );
  return (
    <div className="grid grid-cols-[auto_1fr] gap-x-2 gap-y-1.5 pt-2 text-xs text-muted tabular-nums">
      <div aria-hidden className="-my-2 flex min-w-9 flex-col justify-between text-right">
        {GRID.map((level) => (
          <span key={level}>{level === 0 ? 0 : format(level * top)}</span>
        ))}
      </div>
      <svg className="h-40 w-full overflow-visible" shapeRendering="crispEdges">
        <title>{title}</title>
        {GRID.map((level) => (
          <line key={level} x2="100%" y1={percent(level)} y2={percent(level)} className="stroke-line" />
        ))}
        {series.flatMap((figures, column) =>
          segmentsOf(figures).map(({ reaches, colour, label, href }, index, segments) => {
            const height = reaches - (segments[index - 1]?.reaches ?? 0);
            if (height <= 0) return null;
            return (
              <a key={href} href={href} tabIndex={-1} className={`fill-current hover:opacity-70 ${colour}`}>
                <title>{`${formatStart(figures.from, unit)}: ${label}`}</title>
                <rect
                  x={percent((column + (1 - COLUMN_SHARE) / 2) / series.length)}
                  y={percent(1 - reaches / top)}
                  width={percent(COLUMN_SHARE / series.length)}
                  height={percent(height / top)}
                />
              </a>
            );
          }),
        )}
      </svg>
      <div aria-hidden className="col-start-2 flex justify-between">
        {labelled.map(({ from }) => (
          <span key={from}>{formatStart(from, unit)}</span>
        ))}
      </div>
    </div>
  );
}

import { Marked } from "@/components/card/marked";
import { ButtonLink } from "@/components/ui/button";
import { Panel } from "@/components/ui/panel";
import { formatCount } from "@/core/insights/format";
import type { Insights } from "@/core/wire/insights";
import { requestsAddress } from "./figure-link";

export function PromptsPanel({ insights: { total, prompts } }: { insights: Insights }) {
  const [commonest] = prompts;
  const title = "Most frequent prompts";
  if (!commonest)
    return <Panel title={title} description="There are none to list." className="lg:col-span-2" />;
  return (
    <Panel
      title={title}
      className="lg:col-span-2"
      actions={
        <ButtonLink href="/policy/suggestions" size="small">
          Suggested rules
        </ButtonLink>
      }
    >
      <ol aria-label={title} className="-mx-2">
        {prompts.map(({ key, count, tool, gist }) => (
          <li key={key}>
            <a
              href={requestsAddress(total, { prompt: key })}
              className="block rounded-lg p-2 hover:bg-sunken/60"
            >
              <span className="flex items-baseline gap-3">
                <code className="as-written min-w-0 flex-1 text-[13px]/5">
                  <Marked text={gist} />
                </code>{" "}
                <span className="max-w-1/4 truncate text-[13px] text-muted">
                  <Marked text={tool} />
                </span>{" "}
                <span className="min-w-8 text-right font-semibold tabular-nums">{formatCount(count)}</span>
              </span>
              <svg aria-hidden className="mt-1 h-1 w-full fill-accent">
                <rect width={`${(100 * count) / commonest.count}%`} height="100%" rx="2" />
              </svg>
            </a>
          </li>
        ))}
      </ol>
    </Panel>
  );
}

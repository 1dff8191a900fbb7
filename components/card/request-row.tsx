import { Badge } from "@/components/ui/badge";
import { Row } from "@/components/ui/list";
import { RelativeTime } from "@/components/ui/relative-time";
import type { Summary } from "@/core/card/card";
import { describeDelivery, describeOutcome, describeSource, statuses } from "@/core/card/wording";
import { Marked } from "./marked";

/** A request in a list. It leads to the card, and offers no decision itself. */
export function RequestRow({ request }: { request: Summary }) {
  const { label, tone } = statuses[request.status];
  const why = request.decidedBy && request.message ? `: ${request.message}` : "";
  const delivery = describeDelivery(request);
  return (
    <Row
      href={`/requests/${request.id}`}
      title={
        <span className="flex items-start justify-between gap-3">
          <code className="as-written min-w-0 text-[13px]/5">
            {request.kind !== "command" && <span className="font-sans text-muted">{request.title}: </span>}
            <Marked text={request.gist} />
          </code>
          <Badge tone={tone}>{label}</Badge>
        </span>
      }
      detail={
        <>
          <p className="line-clamp-3 text-ink">
            <Marked text={describeOutcome(request) + why} />
          </p>
          <p>
            <Marked text={describeSource(request)} /> ·{" "}
            <RelativeTime time={request.endedAt ?? request.createdAt} />
            {delivery && ` · ${delivery}`}
          </p>
        </>
      }
    />
  );
}

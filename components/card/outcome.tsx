import { RelativeTime } from "@/components/ui/relative-time";
import { tones } from "@/components/ui/tone";
import type { Standing } from "@/core/card/card";
import { describeDelivery, describeOutcome, statuses } from "@/core/card/wording";
import { Marked } from "./marked";

export function Outcome({ standing }: { standing: Standing }) {
  const delivery = describeDelivery(standing);
  const words = [standing.answer, standing.decidedBy && standing.message].filter(Boolean).join("\n");
  return (
    <div
      role="status"
      className={`space-y-1 rounded-lg px-3 py-2.5 ${tones[statuses[standing.status].tone]}`}
    >
      <p className="font-semibold">
        <Marked text={describeOutcome(standing)} />
      </p>
      {standing.editedCommand && (
        <code className="as-written block text-[13px] text-ink">
          <Marked text={standing.editedCommand} />
        </code>
      )}
      {words && (
        <p className="whitespace-pre-wrap text-ink">
          <Marked text={words} />
        </p>
      )}
      {standing.endedAt && (
        <p className="text-[13px]">
          <RelativeTime time={standing.endedAt} />
          {delivery && ` · ${delivery}`}
        </p>
      )}
    </div>
  );
}

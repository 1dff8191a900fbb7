import { clsx } from "clsx";
import { Badge } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";
import type { Card, Part } from "@/core/card/card";
import { plural } from "@/core/card/plural";
import { Marked } from "./marked";

const verdicts: Record<Part["verdict"], [string, Tone]> = {
  allow: ["Rule allows", "neutral"],
  "built-in": ["Read-only", "neutral"],
  none: ["No rule", "accent"],
  ask: ["Rule asks", "warning"],
  deny: ["Rule denies", "danger"],
};

function PartRow({ part }: { part: Part }) {
  const [label, tone] = verdicts[part.verdict];
  const detail = part.note ?? part.rule;
  return (
    <li className={clsx("border-l-2 py-1 pl-2.5", part.causedQuestion ? "border-ink" : "text-muted")}>
      <div className="flex items-start justify-between gap-3">
        <code className={clsx("as-written min-w-0 text-xs/5", part.causedQuestion && "font-semibold")}>
          <Marked text={part.text} />
        </code>
        <Badge tone={tone}>
          {label}
          {part.causedQuestion && <span className="sr-only">, which caused the question</span>}
        </Badge>
      </div>
      {detail && (
        <p className="text-xs text-muted">
          <Marked text={detail} />
        </p>
      )}
    </li>
  );
}

export function Parts({ card: { parts, omittedParts } }: { card: Pick<Card, "parts" | "omittedParts"> }) {
  if (parts.length === 0) return null;
  return (
    <ul aria-label="What the rules say of each part">
      {parts.map((part, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: parts never move, and two can be alike
        <PartRow key={index} part={part} />
      ))}
      {omittedParts > 0 && (
        <li className="border-l-2 py-1 pl-2.5 text-xs text-muted">and {plural(omittedParts, "more part")}</li>
      )}
    </ul>
  );
}

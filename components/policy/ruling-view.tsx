import { Parts } from "@/components/card/parts";
import { type Tone, tones } from "@/components/ui/tone";
import { markHidden } from "@/core/card/marks";
import { describeTerms } from "@/core/card/review-terms";
import type { Ruling } from "@/core/rules/ruling";

const MAX_PARTS = 50;

function headlineOf({ asking, decision, reviews }: Ruling): [string, Tone] {
  if (asking === "allow") return ["Allowed", "success"];
  if (decision === "deny") return ["Denied", "danger"];
  if (reviews.length > 0) return [`Needs ${reviews.map(describeTerms).join(", and ")}`, "warning"];
  return asking === "person"
    ? ["Needs a person", "warning"]
    : ["Goes on to hooks, the guardian and people", "accent"];
}

export function RulingView({ ruling }: { ruling: Ruling }) {
  const [headline, tone] = headlineOf(ruling);
  const parts = ruling.parts.slice(0, MAX_PARTS).map(({ text, verdict, match, note }) => ({
    text: markHidden(text),
    verdict,
    note,
    rule: match && markHidden(`${match.text}, in the ${match.source}'s layer`),
    causedQuestion: verdict !== "allow" && verdict !== "built-in",
  }));
  return (
    <div className="space-y-3">
      <p className={`rounded-lg px-3 py-2.5 wrap-anywhere ${tones[tone]}`}>
        <strong className="block font-semibold">{headline}</strong>
        {ruling.cause.explanation}
      </p>
      <Parts card={{ parts, omittedParts: ruling.parts.length - parts.length }} />
    </div>
  );
}

// The parts of a card that come from the tool input alone. Pure, since the work grows with the input.
import type { Card, Risk, Summary, Warning } from "@/core/card/card";
import { showableLine } from "@/server/secrets/mask";
import { contentOf, type View } from "./content";
import { type Examined, examine, SENTENCE_LENGTH, type Stored } from "./examine";

const GIST_LENGTH = 140;

export type Heading = Pick<Summary, "kind" | "title" | "gist" | "risk">;

interface Face extends Pick<Card, "content" | "warnings" | "claim"> {
  heading: Heading;
}

function riskOf(warnings: Warning[]): Risk {
  if (warnings.some(({ severity }) => severity === "serious")) return "high";
  return warnings.length > 0 ? "notable" : "low";
}

export const headingOf = ({ action, layout, warnings }: Examined): Heading => ({
  kind: action.kind,
  title: layout.title,
  gist: showableLine(layout.gist, GIST_LENGTH),
  risk: riskOf(warnings),
});

export function faceOf(stored: Stored, view: View): Face {
  const examined = examine(stored);
  return {
    heading: headingOf(examined),
    content: contentOf(examined, view),
    warnings: examined.warnings.map(({ severity, text }) => ({
      severity,
      text: showableLine(text, SENTENCE_LENGTH),
    })),
    claim: showableLine(examined.claim, SENTENCE_LENGTH) || undefined,
  };
}

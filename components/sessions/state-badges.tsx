import { Pause } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";
import type { SessionState, SessionSummary } from "@/core/wire/sessions";

const looks: Record<SessionState, { label: string; tone: Tone }> = {
  working: { label: "Working", tone: "success" },
  waiting: { label: "Waiting", tone: "accent" },
  idle: { label: "Idle", tone: "neutral" },
  offline: { label: "Offline", tone: "neutral" },
};

export function StateBadges({ session: { state, waiting, pauses } }: { session: SessionSummary }) {
  const { label, tone } = looks[state];
  return (
    <>
      {pauses.length > 0 && (
        <Badge tone="warning">
          <Pause />
          Paused
        </Badge>
      )}
      <Badge tone={tone}>{waiting > 1 ? `${label} on ${waiting}` : label}</Badge>
    </>
  );
}

import { CircleCheck } from "lucide-react";
import { CopyLine } from "@/components/ui/copy-line";
import { EmptyState } from "@/components/ui/empty-state";

/** `installLine` is absent for those who cannot pair a machine. */
export function EmptyInbox({ installLine }: { installLine?: string }) {
  return (
    <EmptyState
      icon={CircleCheck}
      title="Nothing is waiting"
      description="Requests appear here as soon as an agent asks."
    >
      {installLine && (
        <>
          <p className="mb-2 text-[13px] text-muted">
            To connect Claude Code or Codex, run this on its machine:
          </p>
          <CopyLine text={installLine} />
        </>
      )}
    </EmptyState>
  );
}

import { Notice } from "@/components/ui/notice";
import { plural } from "@/core/card/plural";
import type { Progress } from "@/core/wire/learning";

export function Replaying({ progress, error }: { progress?: Progress; error?: string }) {
  if (error) return <Notice tone="danger">Past requests could not be replayed: {error}</Notice>;
  return (
    <label className="block space-y-1.5 text-[13px] text-muted">
      <span className="block">
        Replaying {progress ? plural(progress.total, "past request") : "past requests"}…
      </span>
      <progress value={progress?.done} max={progress?.total} className="block h-2 w-full accent-ink" />
    </label>
  );
}

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { type Tone, tones } from "./tone";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={clsx(
        "inline-flex shrink-0 items-center gap-1 rounded-md px-1.5 py-0.5 font-sans text-xs font-medium [&>svg]:size-3",
        tones[tone],
      )}
    >
      {children}
    </span>
  );
}

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { type Tone, tones } from "./tone";

interface Props {
  tone?: Tone;
  className?: string;
  children?: ReactNode;
}

/** Draws nothing without children, so that `<Notice tone="danger">{error}</Notice>` needs no condition. */
export function Notice({ tone = "neutral", className, children }: Props) {
  if (!children) return null;
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={clsx("rounded-lg px-3 py-2.5 wrap-anywhere", tones[tone], className)}
    >
      {children}
    </div>
  );
}

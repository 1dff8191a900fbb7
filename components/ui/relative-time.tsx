"use client";

import { useSyncExternalStore } from "react";
import { formatDuration } from "./duration";

function everySecond(tick: () => void) {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

interface Props {
  time: string;
  /** Reads "8 h left" instead of "in 8 h". */
  countdown?: boolean;
}

function describe({ time, countdown }: Props): string {
  const ahead = Date.parse(time) - Date.now();
  if (countdown) return `${formatDuration(ahead)} left`;
  if (Math.abs(ahead) < 60_000) return ahead > 5000 ? "in under a minute" : "just now";
  return ahead > 0 ? `in ${formatDuration(ahead)}` : `${formatDuration(-ahead)} ago`;
}

/** Keeps itself current. The exact time, in the visitor's zone, is its tooltip. */
export function RelativeTime(props: Props) {
  const read = () => describe(props);
  const text = useSyncExternalStore(everySecond, read, read);
  const exact = useSyncExternalStore(
    () => () => {},
    () => new Date(props.time).toLocaleString(),
    () => undefined,
  );
  return (
    <time dateTime={props.time} title={exact} className="whitespace-nowrap" suppressHydrationWarning>
      {text}
    </time>
  );
}

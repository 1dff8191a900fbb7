import { useEffect, useEffectEvent } from "react";

/** Polls while there is an interval and the page is in view. A poll that fails is left to the next. */
export function usePolling(intervalMs: number | undefined, poll: () => Promise<unknown>): void {
  const pollIfVisible = useEffectEvent(() => document.hidden || poll().catch(() => {}));
  useEffect(() => {
    if (intervalMs === undefined) return;
    const timer = setInterval(() => pollIfVisible(), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
}

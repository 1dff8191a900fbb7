import { usePathname } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { api } from "@/components/api";
import { useCatchUp, useLiveEvent } from "./live";

const THROTTLE_MS = 250;

const CountContext = createContext(0);

export const useWaitingCount = () => use(CountContext);

function useCountOutsideThePage(count: number) {
  const path = usePathname();
  // biome-ignore lint/correctness/useExhaustiveDependencies: each page brings a new title element
  useEffect(() => {
    function prefixTitle() {
      const title = (count > 0 ? `(${count}) ` : "") + document.title.replace(/^\(\d+\) /, "");
      if (document.title !== title) document.title = title;
    }
    prefixTitle();
    const observer = new MutationObserver(prefixTitle);
    observer.observe(document.head, { childList: true, subtree: true, characterData: true });
    navigator.setAppBadge?.(count).catch(() => {});
    return () => observer.disconnect();
  }, [count, path]);
}

/** How many requests wait for people: for the navigation, the tab's title and the installed app's icon. */
export function WaitingCountProvider({ initial, children }: { initial: number; children: ReactNode }) {
  const [count, setCount] = useState(initial);
  const latest = useRef(0);
  const due = useRef(false);

  async function load() {
    const attempt = ++latest.current;
    const { waiting } = await api<{ waiting: number }>("GET", "/inbox/count");
    if (attempt === latest.current) setCount(waiting);
  }

  function loadSoon() {
    if (due.current) return;
    due.current = true;
    setTimeout(() => {
      due.current = false;
      load().catch(() => {});
    }, THROTTLE_MS);
  }

  useCatchUp(load);
  useLiveEvent("card", loadSoon);
  useLiveEvent("standing", loadSoon);
  useCountOutsideThePage(count);
  return <CountContext value={count}>{children}</CountContext>;
}

export function WaitingBadge({ className }: { className: string }) {
  const count = useWaitingCount();
  if (count === 0) return null;
  return (
    <span
      className={`min-w-4.5 rounded-full bg-ink px-1 text-center text-[11px]/4.5 text-canvas tabular-nums ${className}`}
    >
      {count}
    </span>
  );
}

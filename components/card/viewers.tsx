import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { liveSocket, useCatchUp, useLiveEvent } from "@/components/shell/live";
import { usePerson } from "@/components/shell/person";
import type { Viewer } from "@/core/card/events";

const ViewersContext = createContext<Viewer[]>([]);

/** Tells colleagues which request is open here, and learns which they have open. */
export function Viewers({ open, children }: { open: string | null; children: ReactNode }) {
  const [viewers, setViewers] = useState<Viewer[]>([]);
  useLiveEvent("viewers", setViewers);
  useCatchUp(() => liveSocket().emit("viewing", open));
  useEffect(() => {
    liveSocket().emit("viewing", open);
    return () => void liveSocket().emit("viewing", null);
  }, [open]);
  return <ViewersContext value={viewers}>{children}</ViewersContext>;
}

/** Their names, or the empty string. */
export function useOtherViewers(id: string): string {
  const me = usePerson();
  const others = use(ViewersContext).filter(
    ({ requestId, personId }) => requestId === id && personId !== me.id,
  );
  return [...new Set(others.map(({ name }) => name))].join(", ");
}

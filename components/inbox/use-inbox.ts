import { useCallback, useEffect, useReducer, useRef } from "react";
import { api } from "@/components/api";
import type { DecisionResult } from "@/components/card/decide";
import { useCatchUp, useLiveEvent } from "@/components/shell/live";
import {
  awaitsPeople,
  type Card,
  type Inbox,
  isCard,
  MAX_CARDS_AT_ONCE,
  type Summary,
} from "@/core/card/card";
import { type InboxEvent, initialState, reduceInbox } from "./inbox-state";

// Long enough to read who was first, before the card goes and those below it move up.
const LINGER_MS = 2000;
const RETRY_MS = 2000;

export function useInbox(initial: Inbox) {
  const [state, dispatch] = useReducer(reduceInbox, initial, initialState);
  const sinceLoading = useRef<InboxEvent[]>(undefined);

  const hear = useCallback((event: InboxEvent) => {
    sinceLoading.current?.push(event);
    dispatch(event);
  }, []);

  useLiveEvent("card", (card) => hear({ type: "arrived", card }));
  useLiveEvent("standing", (standing) => hear({ type: "changed", news: [standing] }));

  // A list can be older than the events that overtook it, so those are applied to it again.
  useCatchUp(async () => {
    const overtaking: InboxEvent[] = [];
    sinceLoading.current = overtaking;
    const inbox = await api<Inbox>("GET", "/inbox");
    if (sinceLoading.current !== overtaking) return;
    sinceLoading.current = undefined;
    for (const event of [{ type: "loaded", inbox } as const, ...overtaking]) dispatch(event);
  });

  const lingering = useRef(new Set<string>());
  useEffect(() => {
    const ids = state.queue
      .filter((request) => !awaitsPeople(request) && !lingering.current.has(request.id))
      .map(({ id }) => id);
    if (ids.length === 0) return;
    for (const id of ids) lingering.current.add(id);
    setTimeout(() => {
      for (const id of ids) lingering.current.delete(id);
      hear({ type: "put-away", ids });
    }, LINGER_MS);
  }, [state.queue, hear]);

  const onAnswer = useCallback(
    ({ standing, ours }: DecisionResult) => {
      hear({ type: "changed", news: [standing] });
      if (ours) hear({ type: "put-away", ids: [standing.id] });
    },
    [hear],
  );

  return { ...state, onAnswer, hear };
}

/** Fetches the cards of those among `shown` that came as summaries. */
export function useCardsFor(shown: Summary[], hear: (event: InboxEvent) => void) {
  const missing = shown
    .flatMap((request) => (isCard(request) ? [] : [request.id]))
    .slice(0, MAX_CARDS_AT_ONCE)
    .join(",");
  useEffect(() => {
    if (!missing) return;
    let wanted = true;
    async function load() {
      try {
        if (wanted) hear({ type: "changed", news: await api<Card[]>("GET", `/cards?ids=${missing}`) });
      } catch {
        setTimeout(load, RETRY_MS);
      }
    }
    load();
    return () => {
      wanted = false;
    };
  }, [missing, hear]);
}

import { useEffect, useEffectEvent } from "react";
import { io, type Socket } from "socket.io-client";
import { browserKey } from "@/components/browser-key";
import { type EventsForPeople, type EventsFromPeople, PEOPLE_NAMESPACE } from "@/core/card/events";

let shared: Socket<EventsForPeople, EventsFromPeople> | undefined;

/** The page's one connection. The shell opens and closes it. */
export function liveSocket() {
  shared ??= io(PEOPLE_NAMESPACE, {
    autoConnect: false,
    auth: (send) => send({ browserKey: browserKey() }),
    transports: ["websocket", "polling"],
    tryAllTransports: true,
    reconnectionDelay: 300,
    reconnectionDelayMax: 2000,
  });
  return shared;
}

export function useLiveEvent<Event extends keyof EventsForPeople>(
  event: Event,
  listener: EventsForPeople[Event],
) {
  const onEvent = useEffectEvent(listener as (news: unknown) => void);
  useEffect(() => {
    const socket: Socket = liveSocket();
    const forward = (news: unknown) => onEvent(news);
    socket.on(event as string, forward);
    return () => void socket.off(event as string, forward);
  }, [event]);
}

const RETRY_MS = 2000;

/**
 * Runs whenever events may have been missed: once connected, after each reconnection, and when a phone
 * wakes. It is tried again until it succeeds.
 */
export function useCatchUp(load: () => unknown) {
  const onLoad = useEffectEvent(load);
  useEffect(() => {
    const socket = liveSocket();
    let retry: ReturnType<typeof setTimeout> | undefined;
    let active = true;
    async function catchUp() {
      clearTimeout(retry);
      try {
        if (active && socket.connected) await onLoad();
      } catch {
        retry = setTimeout(catchUp, RETRY_MS);
      }
    }
    const onWake = () => document.hidden || catchUp();
    catchUp();
    socket.on("connect", catchUp);
    document.addEventListener("visibilitychange", onWake);
    return () => {
      active = false;
      socket.off("connect", catchUp);
      document.removeEventListener("visibilitychange", onWake);
    };
  }, []);
}

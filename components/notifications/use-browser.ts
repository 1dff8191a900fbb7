import { useSyncExternalStore } from "react";

/** Reads what only the browser knows, afresh at each render. On the server it is undefined. */
export const useBrowser = <Value>(read: () => Value) =>
  useSyncExternalStore<Value | undefined>(
    () => () => {},
    read,
    () => undefined,
  );

import { useSyncExternalStore } from "react";

/** False in the server's HTML, where a button would do nothing yet. */
export const useHydrated = (): boolean =>
  useSyncExternalStore(
    () => () => {},
    () => true,
    () => false,
  );

import { WifiOff } from "lucide-react";
import { useEffect, useState } from "react";
import { ApiError, api } from "@/components/api";
import { signInPath } from "@/core/return-path";
import { liveSocket } from "./live";

const GRACE_MS = 1500;

async function leaveIfSignedOut(): Promise<void> {
  try {
    await api("GET", "/me");
  } catch (error) {
    if (error instanceof ApiError && error.problem?.status === 401)
      location.replace(signInPath(location.pathname + location.search));
  }
}

/** Keeps the live connection open, and says so when it is not. */
export function Connection() {
  const [offline, setOffline] = useState(false);

  useEffect(() => {
    const socket = liveSocket();
    let timer: ReturnType<typeof setInterval> | undefined;
    function onLost() {
      timer ??= setInterval(() => {
        setOffline(true);
        // The socket stops retrying once the server has refused it, whether for good or in an outage.
        if (socket.active) return;
        leaveIfSignedOut();
        socket.connect();
      }, GRACE_MS);
    }
    function onConnect() {
      clearInterval(timer);
      timer = undefined;
      setOffline(false);
    }
    socket.on("connect", onConnect).on("disconnect", onLost).on("connect_error", onLost).connect();
    return () => {
      clearInterval(timer);
      socket.off("connect", onConnect).off("disconnect", onLost).off("connect_error", onLost).disconnect();
    };
  }, []);

  if (!offline) return null;
  // Over the page, not in it: appearing must not move a button.
  return (
    <p
      role="status"
      className="fixed inset-x-0 top-0 z-30 flex items-center justify-center gap-2 bg-warning px-3 py-1 text-[13px] font-medium text-canvas"
    >
      <WifiOff className="size-3.5" /> Offline. This page may be out of date. Reconnecting…
    </p>
  );
}

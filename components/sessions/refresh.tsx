"use client";

import { useRouter } from "next/navigation";
import { useEffect } from "react";
import { liveSocket } from "@/components/shell/live";

const INTERVAL_MS = 2000;

/** Keeps a page that the server draws current while it is being looked at. */
export function Refresh() {
  const router = useRouter();
  useEffect(() => {
    // A refresh that fails would replace the page with the browser's error.
    const timer = setInterval(
      () => !document.hidden && liveSocket().connected && router.refresh(),
      INTERVAL_MS,
    );
    return () => clearInterval(timer);
  }, [router]);
  return null;
}

"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { api } from "@/components/api";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { useAction } from "@/components/ui/use-action";

/** Ends a pause or a grant. */
export function DeleteButton({ path, children }: { path: string; children: ReactNode }) {
  const router = useRouter();
  const { run, pending, error } = useAction(() => api("DELETE", path).then(router.refresh));
  return (
    <>
      <Button size="small" className="text-ink" disabled={pending} onClick={() => run()}>
        {children}
      </Button>
      <Notice tone="danger">{error}</Notice>
    </>
  );
}

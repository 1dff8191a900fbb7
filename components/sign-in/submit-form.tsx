"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { useSubmit } from "@/components/ui/use-action";
import { useHydrated } from "@/components/ui/use-hydrated";

interface Props {
  submit: string;
  action(fields: Record<string, FormDataEntryValue>): Promise<unknown>;
  children: ReactNode;
}

/** The form of a page outside the shell. Its button waits for the script, without which typing would be lost. */
export function SubmitForm({ submit, action, children }: Props) {
  const { onSubmit, pending, error } = useSubmit((fields) => action(Object.fromEntries(fields)));
  const ready = useHydrated();
  return (
    <form method="post" onSubmit={onSubmit} className="flex flex-col gap-4">
      {children}
      <Notice tone="danger">{error}</Notice>
      <Button type="submit" variant="primary" size="large" disabled={pending || !ready}>
        {submit}
      </Button>
    </form>
  );
}

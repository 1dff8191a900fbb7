"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { useSubmit } from "@/components/ui/use-action";

interface Props {
  /** Of the button that opens it, and its title. */
  label: string;
  confirm: string;
  send(fields: FormData): Promise<unknown>;
  children: ReactNode;
}

export function FormDialog({ label, confirm, send, children }: Props) {
  const router = useRouter();
  const [open, setOpen] = useState(false);
  const { onSubmit, pending, error } = useSubmit(async (fields) => {
    await send(fields);
    setOpen(false);
    router.refresh();
  });
  return (
    <>
      <Button onClick={() => setOpen(true)}>{label}</Button>
      <Dialog open={open} title={label} onClose={() => setOpen(false)}>
        <form method="post" onSubmit={onSubmit} className="space-y-4">
          {children}
          <Notice tone="danger">{error}</Notice>
          <Button type="submit" variant="primary" size="large" className="w-full" disabled={pending}>
            {confirm}
          </Button>
        </form>
      </Dialog>
    </>
  );
}

"use client";

import { Eraser } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { api } from "@/components/api";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useSubmit } from "@/components/ui/use-action";

export function EraseButton({ requestId }: { requestId: string }) {
  const [open, setOpen] = useState(false);
  const router = useRouter();
  const { onSubmit, pending, error } = useSubmit(async (fields) => {
    await api("POST", `/audit/requests/${requestId}/erasure`, { reason: fields.get("reason") });
    setOpen(false);
    router.refresh();
  });

  return (
    <>
      <Button size="small" onClick={() => setOpen(true)}>
        <Eraser /> Erase content
      </Button>
      <Dialog open={open} onClose={() => setOpen(false)} title="Erase this request's content?">
        <form method="post" onSubmit={onSubmit} className="space-y-4">
          <p>
            Its input and messages go for good, also from search and the session's timeline, and so do the
            user's prompts in that session. Who decided what stays, and the log still verifies. Earlier
            exports and backups keep their copies.
          </p>
          <Field label="Reason" hint="This goes into the log and cannot be erased, so leave the secret out.">
            <Input name="reason" required maxLength={1000} autoComplete="off" />
          </Field>
          <Notice tone="danger">{error}</Notice>
          <Button type="submit" variant="danger" disabled={pending} className="w-full">
            Erase for good
          </Button>
        </form>
      </Dialog>
    </>
  );
}

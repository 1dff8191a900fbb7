"use client";

import { useRouter } from "next/navigation";
import { isValidElement, type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { useSubmit } from "@/components/ui/use-action";
import { useHydrated } from "@/components/ui/use-hydrated";

interface Props {
  /** Of the button that opens it. */
  label: string;
  look?: "primary" | "small";
  title?: string;
  confirm: string;
  destructive?: boolean;
  /** An element that it gives, such as a token, takes the form's place until the dialog is closed. */
  send(fields: FormData): Promise<unknown>;
  /** Where to go afterwards, when this page will be gone. */
  leaveFor?: string;
  children?: ReactNode;
}

function Steps({ confirm, destructive, send, children, onSent }: Props & { onSent(result: unknown): void }) {
  const { onSubmit, pending, error } = useSubmit(async (fields) => onSent(await send(fields)));
  return (
    <form method="post" onSubmit={onSubmit} className="space-y-4">
      {children}
      <Notice tone="danger">{error}</Notice>
      <Button
        type="submit"
        variant={destructive ? "danger" : "primary"}
        size="large"
        className="w-full"
        disabled={pending}
      >
        {confirm}
      </Button>
    </form>
  );
}

export function ActionDialog(props: Props) {
  const { label, look, title = label, leaveFor } = props;
  const router = useRouter();
  const hydrated = useHydrated();
  const [open, setOpen] = useState(false);
  const [result, setResult] = useState<ReactNode>();

  // Refreshing can remove the row that holds this dialog, so it waits until the result has been read.
  function finish() {
    setOpen(false);
    setResult(undefined);
    if (leaveFor) router.replace(leaveFor);
    router.refresh();
  }

  return (
    <>
      <Button
        variant={look === "primary" ? look : undefined}
        size={look === "small" ? look : undefined}
        disabled={!hydrated}
        onClick={() => setOpen(true)}
      >
        {label}
      </Button>
      <Dialog open={open} title={title} onClose={() => (result ? finish() : setOpen(false))}>
        {result ? (
          <>
            {result}
            <Button size="large" className="w-full" onClick={finish}>
              Done
            </Button>
          </>
        ) : (
          <Steps {...props} onSent={(sent) => (isValidElement(sent) ? setResult(sent) : finish())} />
        )}
      </Dialog>
    </>
  );
}

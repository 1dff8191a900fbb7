"use client";

import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Button } from "./button";

interface Props {
  title: string;
  onClose(): void;
  children: ReactNode;
}

function OpenDialog({ title, onClose, children }: Props) {
  const titleId = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing before removal hands the focus back to whatever opened it.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      aria-labelledby={titleId}
      closedby="any"
      onClose={({ target, currentTarget }) => target === currentTarget && onClose()}
      className="mx-auto mt-auto mb-0 max-h-[90dvh] w-full max-w-lg rounded-t-2xl border bg-surface text-left text-sm text-ink shadow-xl backdrop:bg-[#000]/45 md:mb-auto md:rounded-2xl"
    >
      <div className="relative space-y-4 p-4 pb-[max(1rem,env(safe-area-inset-bottom))] md:p-5">
        <h2 id={titleId} className="pr-10 text-base font-semibold wrap-anywhere">
          {title}
        </h2>
        {children}
        <Button
          variant="quiet"
          size="small"
          aria-label="Close"
          className="absolute top-3 right-3"
          onClick={onClose}
        >
          <X />
        </Button>
      </div>
    </dialog>
  );
}

/** A sheet on a phone and a centred box on a desktop. The browser's own element traps focus and handles Escape. */
export function Dialog({ open, ...rest }: Props & { open: boolean }) {
  return open ? <OpenDialog {...rest} /> : null;
}

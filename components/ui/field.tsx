"use client";

import { clsx } from "clsx";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";

const ControlContext = createContext<{ id?: string; "aria-describedby"?: string }>({});

// 16 px on a phone, below which iOS zooms in on focus.
const control =
  "w-full min-w-0 rounded-lg border border-edge bg-surface px-3 text-base placeholder:text-muted disabled:opacity-60 md:text-sm";

interface FieldProps {
  label: string;
  hint?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** Labels the one `Input`, `Textarea` or `Select` inside it. */
export function Field({ label, hint, className, children }: FieldProps) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <ControlContext value={{ id, "aria-describedby": hintId }}>{children}</ControlContext>
      {hint && (
        <p id={hintId} className="text-[13px] text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input {...use(ControlContext)} className={clsx(control, "h-11 md:h-9", className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">) {
  return (
    <textarea rows={3} {...use(ControlContext)} className={clsx(control, "py-2", className)} {...rest} />
  );
}

export function Select({ className, ...rest }: ComponentProps<"select">) {
  return <select {...use(ControlContext)} className={clsx(control, "h-11 md:h-9", className)} {...rest} />;
}

export function Checkbox({ label, className, ...rest }: { label: ReactNode } & ComponentProps<"input">) {
  return (
    <label className={clsx("flex min-h-11 cursor-pointer items-center gap-2.5 md:min-h-8", className)}>
      <input type="checkbox" className="size-4.5 shrink-0 accent-ink" {...rest} />
      <span className="min-w-0">{label}</span>
    </label>
  );
}

export const Options = ({ of }: { of: { id: string; name: string }[] }) =>
  of.map(({ id, name }) => (
    <option key={id} value={id}>
      {name}
    </option>
  ));

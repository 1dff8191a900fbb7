import { clsx } from "clsx";
import type { ReactNode } from "react";

interface Props {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Panel({ title, description, actions, className, children }: Props) {
  return (
    <section className={clsx("space-y-4 rounded-xl border bg-surface p-4 md:p-5", className)}>
      {title && (
        <header className="flex flex-wrap items-start justify-between gap-3">
          <div className="min-w-0 flex-1 basis-48">
            <h2 className="text-[15px] font-semibold">{title}</h2>
            {description && <p className="mt-1 text-muted">{description}</p>}
          </div>
          {actions}
        </header>
      )}
      {children}
    </section>
  );
}

import { clsx } from "clsx";
import type { ReactNode } from "react";

export interface SectionHeading {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
}

export function SectionHeader({
  title,
  description,
  actions,
  className,
}: SectionHeading & { className?: string }) {
  return (
    <header className={clsx("flex flex-wrap justify-between gap-3", className)}>
      <div className="min-w-0 flex-1 basis-48">
        <h2 className="text-[15px] font-semibold">{title}</h2>
        {description && <p className="mt-1 text-muted">{description}</p>}
      </div>
      {actions}
    </header>
  );
}

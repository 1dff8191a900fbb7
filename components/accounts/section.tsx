import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A heading over a `List`, which brings its own frame. */
export function Section({ title, description, actions, children }: Props) {
  return (
    <section aria-label={title} className="mt-8 space-y-3">
      <header className="flex items-center justify-between gap-4 px-1 md:px-0">
        <div className="min-w-0">
          <h2 className="text-[15px] font-semibold">{title}</h2>
          {description && <p className="mt-0.5 text-[13px] text-muted">{description}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}

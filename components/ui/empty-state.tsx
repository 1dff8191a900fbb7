import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  description?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, description, children }: Props) {
  return (
    <div className="flex flex-col items-center rounded-xl border border-dashed border-edge px-4 py-12 text-center">
      <Icon className="size-7 text-muted" strokeWidth={1.5} />
      <h2 className="mt-3 text-base font-semibold">{title}</h2>
      {description && <p className="mt-1 max-w-md text-muted">{description}</p>}
      {children && <div className="mt-5 w-full max-w-xl">{children}</div>}
    </div>
  );
}

import Link from "next/link";
import { Children, type ComponentProps, type ReactNode } from "react";
import { EmptyState } from "./empty-state";

interface ListProps {
  label?: string;
  /** Shown when there are no rows. */
  empty?: ComponentProps<typeof EmptyState>;
  children: ReactNode;
}

/** Takes the place of a table: its rows wrap on a phone instead of scrolling sideways. */
export function List({ label, empty, children }: ListProps) {
  if (empty && Children.count(children) === 0) return <EmptyState {...empty} />;
  return (
    <ul aria-label={label} className="divide-y overflow-hidden rounded-xl border bg-surface">
      {children}
    </ul>
  );
}

interface RowProps {
  title: ReactNode;
  detail?: ReactNode;
  /** Makes the whole row a link. */
  href?: string;
  /** Badges and buttons, at the end of the row. */
  children?: ReactNode;
}

export function Row({ title, detail, href, children }: RowProps) {
  return (
    <li className="relative flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3 has-[>div>a:hover]:bg-sunken/60">
      <div className="min-w-0 flex-1 basis-44 wrap-anywhere">
        {href ? (
          <Link href={href} prefetch={false} className="block font-medium after:absolute after:inset-0">
            {title}
          </Link>
        ) : (
          <div className="font-medium">{title}</div>
        )}
        {detail && <div className="mt-0.5 text-[13px] text-muted">{detail}</div>}
      </div>
      {children && <div className="relative flex flex-wrap items-center gap-2">{children}</div>}
    </li>
  );
}

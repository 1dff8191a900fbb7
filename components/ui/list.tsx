import Link from "next/link";
import type { ReactNode } from "react";

/** Takes the place of a table: its rows wrap on a phone instead of scrolling sideways. */
export function List({ label, children }: { label?: string; children: ReactNode }) {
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

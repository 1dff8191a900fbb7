import type { ReactNode } from "react";
import type { AuditFilters } from "@/core/wire/audit";
import type { Figures } from "@/core/wire/insights";

/** The audit search that lists exactly the requests behind a figure. */
export function requestsAddress({ from, to }: Figures, filters: AuditFilters = {}): string {
  const fields = Object.entries({ kind: "request", ...filters, from, to });
  return `/audit?${new URLSearchParams(fields.map(([name, value]) => [name, String(value)]))}`;
}

interface Props {
  label: ReactNode;
  value: string;
  note?: string;
  href: string;
}

export function FigureLink({ label, value, note, href }: Props) {
  return (
    <li>
      <a href={href} className="group block rounded-lg">
        <span className="flex items-center gap-1.5 text-[13px] text-muted">{label}</span>{" "}
        <span className="text-lg font-semibold tabular-nums underline decoration-edge decoration-1 underline-offset-4 group-hover:decoration-ink">
          {value}
        </span>{" "}
        {note && <span className="ml-1 text-[13px] text-muted">({note})</span>}
      </a>
    </li>
  );
}

export function FigureList({ children }: { children: ReactNode }) {
  return (
    <ul className="grid grid-cols-[repeat(auto-fill,minmax(9.5rem,1fr))] gap-x-4 gap-y-3">{children}</ul>
  );
}

/** `colour` is a class that sets the text colour. */
export function Swatch({ colour }: { colour: string }) {
  return <span className={`size-2.5 shrink-0 rounded-xs bg-current ${colour}`} />;
}

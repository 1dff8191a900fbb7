import type { ReactNode } from "react";
import { SectionHeader, type SectionHeading } from "@/components/ui/section-header";

/** A heading over a `List`, which brings its own frame. */
export function Section({ children, ...heading }: SectionHeading & { children?: ReactNode }) {
  return (
    <section aria-label={heading.title} className="mt-8 space-y-3">
      <SectionHeader {...heading} className="items-center px-1 md:px-0" />
      {children}
    </section>
  );
}

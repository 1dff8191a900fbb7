"use client";

import { useCallback, useState } from "react";
import { Marked } from "@/components/card/marked";
import { Badge } from "@/components/ui/badge";
import { plural } from "@/core/card/plural";
import type { SessionDetail } from "@/core/wire/sessions";

const tones = { allow: "success", ask: "warning", deny: "danger" } as const;

/** Drawn only once opened, since a policy may hold thousands and the page is redrawn every few seconds. */
export function Rules({
  source,
  rules,
}: {
  source: string;
  rules: Omit<SessionDetail["rules"][number], "source">[];
}) {
  const [isOpen, setOpen] = useState(false);
  // Also on mounting, since it may have been opened before the page came alive.
  const follow = useCallback((details: HTMLDetailsElement | null) => setOpen(!!details?.open), []);
  const distinct = new Map(rules.map((rule) => [`${rule.verdict} ${rule.rule}`, rule]));
  return (
    <details ref={follow} onToggle={({ currentTarget }) => follow(currentTarget)}>
      <summary className="cursor-pointer py-1.5 wrap-anywhere">
        <Marked text={source} />{" "}
        <span className="whitespace-nowrap text-muted">· {plural(distinct.size, "rule")}</span>
      </summary>
      <ul className="space-y-1.5 pt-1 pb-2">
        {[...(isOpen ? distinct : [])].map(([key, { verdict, rule }]) => (
          <li key={key} className="flex items-start gap-2">
            <Badge tone={tones[verdict]}>{verdict}</Badge>
            <code className="as-written min-w-0 text-[13px]/5">
              <Marked text={rule} />
            </code>
          </li>
        ))}
      </ul>
    </details>
  );
}

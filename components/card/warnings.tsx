import { Info, TriangleAlert } from "lucide-react";
import type { Warning } from "@/core/card/card";
import { Marked } from "./marked";

export function Warnings({ warnings }: { warnings: Warning[] }) {
  if (warnings.length === 0) return null;
  return (
    <ul className="space-y-1">
      {warnings.map(({ severity, text }) => {
        const Icon = severity === "serious" ? TriangleAlert : Info;
        const look = severity === "serious" ? "font-medium text-danger" : "text-[13px]/5 text-warning";
        return (
          <li key={text} className={`flex gap-2 ${look}`}>
            <Icon className="mt-0.5 size-4 shrink-0" />
            <span className="min-w-0">
              <Marked text={text} />
            </span>
          </li>
        );
      })}
    </ul>
  );
}

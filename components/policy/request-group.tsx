import type { ReactNode } from "react";
import { RequestRow } from "@/components/card/request-row";
import { List } from "@/components/ui/list";
import type { Summary } from "@/core/card/card";

interface Props {
  children: ReactNode;
  requests: Summary[];
  /** How many there are in all. */
  count: number;
  open?: boolean;
}

/** A figure, and on a tap the requests behind it. */
export function RequestGroup({ children, requests, count, open }: Props) {
  return (
    <details open={open}>
      <summary className="py-1.5">{children}</summary>
      <div className="max-h-96 space-y-1 overflow-y-auto">
        <List>
          {requests.map((request) => (
            <RequestRow key={request.id} request={request} />
          ))}
        </List>
        {count > requests.length && (
          <p className="px-1 text-xs text-muted">
            and {(count - requests.length).toLocaleString("en-GB")} more
          </p>
        )}
      </div>
    </details>
  );
}

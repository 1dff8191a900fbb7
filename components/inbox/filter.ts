import type { Summary } from "@/core/card/card";

export interface Filter {
  text: string;
  kind: string;
  machine: string;
  risk: string;
}

export const NO_FILTER: Filter = { text: "", kind: "", machine: "", risk: "" };

export function matches(request: Summary, filter: Filter): boolean {
  const exact = (["kind", "machine", "risk"] as const).every(
    (key) => !filter[key] || filter[key] === request[key],
  );
  const { title, gist, machine, agent, project } = request;
  const words = filter.text.toLowerCase().split(/\s+/).filter(Boolean);
  return (
    exact &&
    words.every((word) => `${title} ${gist} ${machine} ${agent} ${project}`.toLowerCase().includes(word))
  );
}

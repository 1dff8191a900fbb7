import { notFound } from "next/navigation";
import { apiFromPage } from "@/app/api-from-page";
import { scoped } from "@/components/policy/address";
import { type Layers, type PolicyDocument, type Scope, ScopeQuery } from "@/core/wire/policy";

export interface PolicyPageProps {
  searchParams: Promise<Record<string, string | undefined>>;
}

export const readVersion = (scope: Omit<Scope, "layer">, version?: number) =>
  apiFromPage<PolicyDocument>(scoped("/policy/document", scope, { version }));

/** The layer that a page's address names, and the others to choose from. */
export async function openLayer({ searchParams }: PolicyPageProps) {
  const { team, repository = "" } = ScopeQuery.safeParse(await searchParams).data ?? notFound();
  const layers = await apiFromPage<Layers>("/policy/layers");
  const teamId = team ?? (repository && layers.teams[0]?.id) ?? notFound();
  const latest = await readVersion({ teamId, repository });
  return { layers, latest, scope: latest.scope };
}

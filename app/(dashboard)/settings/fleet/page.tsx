import { Laptop, SearchX } from "lucide-react";
import { apiFromPage, visitor } from "@/app/api-from-page";
import { AddMachineDialog } from "@/components/accounts/machine-dialogs";
import { GateBadge, MachineFacts } from "@/components/accounts/machine-state";
import { Button, ButtonLink } from "@/components/ui/button";
import { Input } from "@/components/ui/field";
import { List, Row } from "@/components/ui/list";
import { PageHeader } from "@/components/ui/page-header";
import { type Fleet, FleetQuery } from "@/core/wire/accounts";
import { listOf, possibleOwners } from "../lists";

export const metadata = { title: "Fleet" };

const NO_MACHINES = {
  icon: Laptop,
  title: "No machines yet",
  description: "The empty inbox shows the line that connects one.",
};
const NOTHING_FOUND = { icon: SearchX, title: "Nothing found", description: "Try part of a name." };

function SearchForm({ typed }: { typed: string }) {
  const label = "Machine or owner";
  return (
    <form className="mb-3 flex gap-2">
      <Input
        type="search"
        name="q"
        defaultValue={typed}
        aria-label={label}
        placeholder={label}
        maxLength={200}
      />
      <Button type="submit">Search</Button>
    </form>
  );
}

export default async function FleetPage({ searchParams }: { searchParams: Promise<Record<string, string>> }) {
  const person = await visitor();
  const { q, page } = FleetQuery.safeParse(await searchParams).data ?? FleetQuery.parse({});
  const queryFor = (number: number) => new URLSearchParams({ q, page: String(number) });
  const [{ items, hasMore }, teams, people] = await Promise.all([
    apiFromPage<Fleet>(`/machines?${queryFor(page)}`),
    listOf("teams"),
    possibleOwners(person),
  ]);
  const isNarrowed = q !== "" || page > 1;
  return (
    <>
      <PageHeader title="Fleet" actions={people && <AddMachineDialog teams={teams} people={people} />} />
      {(isNarrowed || hasMore) && <SearchForm typed={q} />}
      <List label="Machines" empty={isNarrowed ? NOTHING_FOUND : NO_MACHINES}>
        {items.map((machine) => (
          <Row
            key={machine.id}
            href={`/settings/fleet/${machine.id}`}
            title={machine.name}
            detail={<MachineFacts machine={machine} severalTeams={teams.length > 1} />}
          >
            <GateBadge gate={machine.gate} />
          </Row>
        ))}
      </List>
      {hasMore && (
        <ButtonLink href={`/settings/fleet?${queryFor(page + 1)}`} className="mt-3 w-full">
          More machines
        </ButtonLink>
      )}
    </>
  );
}

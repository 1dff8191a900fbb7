import { Laptop } from "lucide-react";
import { visitor } from "@/app/api-from-page";
import { AddMachineDialog } from "@/components/accounts/machine-dialogs";
import { GateBadge, gateStates, MachineFacts } from "@/components/accounts/machine-state";
import { List, Row } from "@/components/ui/list";
import { PageHeader } from "@/components/ui/page-header";
import { can } from "@/core/access";
import { listOf } from "../lists";

export const metadata = { title: "Fleet" };

export default async function FleetPage() {
  const person = await visitor();
  const [machines, teams] = await Promise.all([listOf("machines"), listOf("teams")]);
  const people = can(person, "administer") ? await listOf("people") : undefined;
  const byWorry = Object.keys(gateStates).flatMap((state) => machines.filter(({ gate }) => gate === state));
  return (
    <>
      <PageHeader title="Fleet" actions={people && <AddMachineDialog teams={teams} people={people} />} />
      <List
        label="Machines"
        empty={{
          icon: Laptop,
          title: "No machines yet",
          description: "The empty inbox shows the line that connects one.",
        }}
      >
        {byWorry.map((machine) => (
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
    </>
  );
}

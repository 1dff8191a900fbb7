"use client";

import { api } from "@/components/api";
import { ActionDialog } from "@/components/ui/action-dialog";
import { Field, Input, Options, Select } from "@/components/ui/field";
import type { FleetMachine, IssuedToken } from "@/core/wire/accounts";
import { showMachineToken } from "./shown-once";
import { ExpiryField, expiryIn } from "./tokens";

type Choices = Record<"teams" | "people", { id: string; name: string }[]>;

function MachineFields({ teams, people, machine }: Choices & { machine?: FleetMachine }) {
  return (
    <>
      <Field label="Name">
        <Input name="name" defaultValue={machine?.name} autoCapitalize="none" required />
      </Field>
      <Field label="Owner">
        <Select name="owner" defaultValue={machine?.owner?.id}>
          <option value="">Nobody</option>
          <Options of={people} />
        </Select>
      </Field>
      {teams.length > 1 && (
        <Field label="Team">
          <Select name="team" defaultValue={machine?.team.id}>
            <Options of={teams} />
          </Select>
        </Field>
      )}
    </>
  );
}

const machineIn = (fields: FormData) => ({
  name: fields.get("name"),
  ownerId: fields.get("owner") || null,
  teamId: fields.get("team") ?? undefined,
});

export function AddMachineDialog(choices: Choices) {
  const send = (fields: FormData) =>
    api<IssuedToken>("POST", "/machines", { ...machineIn(fields), ...expiryIn(fields) }).then(
      showMachineToken,
    );
  return (
    <ActionDialog
      label="Add by token"
      title="Add a machine that cannot pair"
      confirm="Add and make token"
      send={send}
    >
      <MachineFields {...choices} />
      <ExpiryField />
    </ActionDialog>
  );
}

export function EditMachineDialog({ machine, ...choices }: Choices & { machine: FleetMachine }) {
  return (
    <ActionDialog
      label="Edit"
      title={`Edit ${machine.name}`}
      confirm="Save"
      send={(fields) => api("PATCH", `/machines/${machine.id}`, machineIn(fields))}
    >
      <MachineFields {...choices} machine={machine} />
    </ActionDialog>
  );
}

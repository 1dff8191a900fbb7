"use client";

import { api } from "@/components/api";
import { ActionDialog } from "@/components/ui/action-dialog";
import { Checkbox, Field, Input, Select } from "@/components/ui/field";
import type { InvitationLink, Member, Team } from "@/core/wire/accounts";
import { showLink } from "./shown-once";

function AccessFields({ teams, member }: { teams: Team[]; member?: Member }) {
  const joined = (member?.teams ?? teams.slice(0, 1)).map(({ id }) => id);
  return (
    <>
      <Field label="Role">
        <Select name="role" defaultValue={member?.role ?? "reviewer"}>
          <option value="reviewer">Reviewer: decides requests</option>
          <option value="auditor">Auditor: reads all, decides nothing</option>
          <option value="admin">Admin: also sets policy and people</option>
        </Select>
      </Field>
      {hasTeamChoice(teams, member) && (
        <fieldset>
          <legend className="font-medium">Teams</legend>
          {teams.map(({ id, name }) => (
            <Checkbox key={id} name="team" value={id} label={name} defaultChecked={joined.includes(id)} />
          ))}
        </fieldset>
      )}
      <Field
        label="Groups"
        hint="Optional, separated by commas. A review rule can ask for approvals from a group."
      >
        <Input name="groups" defaultValue={member?.groups.join(", ")} autoCapitalize="none" />
      </Field>
    </>
  );
}

/** Someone whose team was removed must be able to join the one that is left. */
const hasTeamChoice = (teams: Team[], member?: Member) => teams.length > 1 || member?.teams.length === 0;

const accessIn = (fields: FormData, teams: Team[], member?: Member) => ({
  role: fields.get("role"),
  teamIds: hasTeamChoice(teams, member) ? fields.getAll("team") : undefined,
  groups: String(fields.get("groups"))
    .split(",")
    .filter((group) => group.trim()),
});

export function InviteDialog({ teams }: { teams: Team[] }) {
  const send = (fields: FormData) =>
    api<InvitationLink>("POST", "/invitations", {
      email: fields.get("email"),
      ...accessIn(fields, teams),
    }).then(showLink);
  return (
    <ActionDialog label="Invite" look="primary" title="Invite someone" confirm="Make link" send={send}>
      <Field label="Email">
        <Input name="email" type="email" autoComplete="off" required />
      </Field>
      <AccessFields teams={teams} />
    </ActionDialog>
  );
}

export function EditPersonDialog({ member, teams }: { member: Member; teams: Team[] }) {
  const send = (fields: FormData) =>
    api("PATCH", `/people/${member.id}`, { name: fields.get("name"), ...accessIn(fields, teams, member) });
  return (
    <ActionDialog label="Edit" title={`Edit ${member.name}`} confirm="Save" send={send}>
      <Field label="Name">
        <Input name="name" defaultValue={member.name} required />
      </Field>
      <AccessFields teams={teams} member={member} />
    </ActionDialog>
  );
}

export function RecoveryDialog({ member }: { member: Member }) {
  const send = () => api<InvitationLink>("POST", `/people/${member.id}/recovery`).then(showLink);
  return (
    <ActionDialog label="Recovery link" confirm="Make link" send={send}>
      <p className="text-muted">
        With it, {member.name} chooses a new password. That signs them out everywhere, and removes their
        passkeys and API tokens.
      </p>
    </ActionDialog>
  );
}

import { useState } from "react";
import { Field, Select } from "@/components/ui/field";
import { Panel } from "@/components/ui/panel";
import type { NotificationSettings } from "@/core/wire/notifications";
import { SecondsField, SettingsForm } from "./settings-form";

const USUAL_ESCALATION_SECONDS = 600;

const read = (fields: FormData) => ({
  ownerHeadStartSeconds: Number(fields.get("headStart")),
  groupingSeconds: Number(fields.get("grouping")),
  escalation: fields.get("group")
    ? { group: fields.get("group"), afterSeconds: Number(fields.get("after")) }
    : null,
});

export function RoutingForm({ routing, groups }: Pick<NotificationSettings, "routing" | "groups">) {
  const [group, setGroup] = useState(routing.escalation?.group ?? "");
  const isEmpty = group !== "" && !groups.includes(group);
  return (
    <Panel title="For everyone" description="Only admins can change these.">
      <SettingsForm path="/notifications/routing" read={read}>
        <div className="grid gap-4 md:grid-cols-2">
          <SecondsField
            name="headStart"
            label="Head start for a machine’s owner"
            hint="The rest of the team hears this much later."
            seconds={routing.ownerHeadStartSeconds}
          />
          <SecondsField
            name="grouping"
            label="Least time between messages"
            hint="Requests that arrive meanwhile are sent as one."
            seconds={routing.groupingSeconds}
          />
          <Field
            label="Escalate unanswered requests to"
            hint={
              isEmpty ? "Nobody is in this group now." : "A group, as given to people on the People page."
            }
          >
            <Select name="group" value={group} onChange={(event) => setGroup(event.target.value)}>
              <option value="">Nobody</option>
              {[...groups, ...(isEmpty ? [group] : [])].map((name) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </Select>
          </Field>
          {group && (
            <SecondsField
              name="after"
              label="Escalate after"
              seconds={routing.escalation?.afterSeconds ?? USUAL_ESCALATION_SECONDS}
            />
          )}
        </div>
      </SettingsForm>
    </Panel>
  );
}

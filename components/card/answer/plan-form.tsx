import type { NextMode } from "@/core/wire/answer";
import { Choice, Form, Group, type Sending } from "./controls";

export function PlanForm({ send }: Sending) {
  return (
    <Form action="Approve the plan" onSubmit={(values) => send({ plan: values.get("mode") as NextMode })}>
      <Group legend="While it carries out the plan">
        <Choice type="radio" name="mode" value="default" label="Ask about each edit" defaultChecked />
        <Choice
          type="radio"
          name="mode"
          value="acceptEdits"
          label="Accept edits in the project"
          description="The team's deny and ask rules still hold."
        />
      </Group>
    </Form>
  );
}

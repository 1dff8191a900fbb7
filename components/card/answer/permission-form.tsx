import type { PermissionAction } from "@/core/action/action";
import { Choice, Form, Group, type Sending } from "./controls";

export function PermissionForm({ asked, send }: { asked: PermissionAction } & Sending) {
  const submit = (values: FormData) =>
    send({
      permissions: {
        read: asked.read.filter((_, index) => values.has(`read-${index}`)),
        write: asked.write.filter((_, index) => values.has(`write-${index}`)),
        network: values.has("network"),
        scope: values.get("span") === "session" ? "session" : "turn",
        strictAutoReview: values.get("span") === "reviewed-turn",
      },
    });
  const paths = (use: "read" | "write", verb: string) =>
    asked[use].map((path, index) => (
      <Choice key={path} type="checkbox" name={`${use}-${index}`} label={`${verb} ${path}`} defaultChecked />
    ));
  return (
    <Form action="Grant" onSubmit={submit}>
      <Group legend="Access">
        {paths("write", "Write to")}
        {paths("read", "Read from")}
        {asked.network && <Choice type="checkbox" name="network" label="Use the network" defaultChecked />}
      </Group>
      <Group legend="For how long">
        <Choice type="radio" name="span" value="turn" label="This turn" defaultChecked />
        <Choice
          type="radio"
          name="span"
          value="reviewed-turn"
          label="This turn, with strict auto review"
          description="Codex's own reviewer checks every later command."
        />
        <Choice type="radio" name="span" value="session" label="The whole session" />
      </Group>
    </Form>
  );
}

import { Field, Input } from "@/components/ui/field";
import type { FormAction, FormField } from "@/core/action/action";
import { markHidden } from "@/core/card/marks";
import { AgentText, Choice, Form, Group, type Sending } from "./controls";

const INPUT_TYPES = new Map<string | undefined, string>([
  ["email", "email"],
  ["uri", "url"],
  ["date", "date"],
]);

function Control({ field, name }: { field: FormField; name: string }) {
  const { type, description, required, choices, format, least, most, preset } = field;
  if (type === "boolean") {
    const shown = { label: field.label, description };
    return <Choice type="checkbox" name={name} {...shown} defaultChecked={preset === true} />;
  }
  const label = required ? field.label : `${field.label} (optional)`;
  const hint = description && <AgentText text={description} />;
  if (choices) {
    return (
      <Group legend={label}>
        {hint && <p className="text-[13px] text-muted">{hint}</p>}
        {choices.map((choice) => (
          <Choice
            key={choice.value}
            type={type === "array" ? "checkbox" : "radio"}
            name={name}
            required={required && type !== "array"}
            defaultChecked={[preset].flat().includes(choice.value)}
            {...choice}
          />
        ))}
      </Group>
    );
  }
  const limits =
    type === "string"
      ? { type: INPUT_TYPES.get(format) ?? "text", minLength: least, maxLength: most }
      : { type: "number", min: least, max: most, step: type === "integer" ? 1 : "any" };
  return (
    <Field label={markHidden(label)} hint={hint}>
      <Input name={name} required={required} defaultValue={String(preset ?? "")} {...limits} />
    </Field>
  );
}

function valueOfField({ type, required }: FormField, entered: FormDataEntryValue[]): unknown {
  if (type === "boolean") return entered.length > 0;
  if (type === "array") return entered.length > 0 || required ? entered : undefined;
  if (!entered[0]) return undefined;
  return type === "string" ? entered[0] : Number(entered[0]);
}

export function McpForm({ asked, send }: { asked: FormAction } & Sending) {
  // By position, since a control's name becomes a property of its form.
  const nameAt = (index: number) => `field-${index}`;
  const submit = (values: FormData) =>
    send({
      form: Object.fromEntries(
        asked.fields.map((field, index) => [field.name, valueOfField(field, values.getAll(nameAt(index)))]),
      ),
    });
  return (
    <Form action="Send the answer" onSubmit={submit}>
      <p className="whitespace-pre-wrap">
        <AgentText text={asked.message} />
      </p>
      {asked.fields.map((field, index) => (
        <Control key={field.name} field={field} name={nameAt(index)} />
      ))}
    </Form>
  );
}

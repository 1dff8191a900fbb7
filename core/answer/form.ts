import { z } from "zod";
import type { FormField } from "../action/action";
import { parseOrRefuse } from "../problem";
import type { JsonObject } from "../wire/text";

const FORMATS = new Map<string | undefined, z.ZodString | z.ZodStringFormat>([
  ["email", z.email()],
  ["uri", z.url()],
  ["date", z.iso.date()],
  ["date-time", z.iso.datetime({ offset: true })],
]);

function schemaOf({ type, choices, format, least, most }: FormField): z.ZodType {
  const choice = choices && z.enum(choices.map(({ value }) => value));
  const [shortest, longest] = [least ?? 0, most ?? Number.MAX_SAFE_INTEGER];
  if (choice) return type === "array" ? z.array(choice).min(shortest).max(longest) : choice;
  if (type === "boolean") return z.boolean();
  if (type === "string") return (FORMATS.get(format) ?? z.string()).min(shortest).max(longest);
  return (type === "integer" ? z.int() : z.number())
    .min(least ?? -Number.MAX_VALUE)
    .max(most ?? Number.MAX_VALUE);
}

/** The values, if the form takes them. */
export function checkForm(fields: FormField[], values: JsonObject): JsonObject {
  const shape = fields.map((field) => [
    field.name,
    field.required ? schemaOf(field) : schemaOf(field).optional(),
  ]);
  const Filled = z.object({ answer: z.object({ form: z.strictObject(Object.fromEntries(shape)) }) });
  return parseOrRefuse(Filled, { answer: { form: values } }).answer.form;
}

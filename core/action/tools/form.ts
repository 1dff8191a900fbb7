import type { FormField } from "../action";
import { fieldsOf, MalformedInput, optionalText, requireText, type ToolParser } from "./input";

const optionalNumber = (value: unknown) => (typeof value === "number" ? value : undefined);

/** MCP spells a list of choices in three ways. */
function choicesOf(schema: Record<string, unknown>): FormField["choices"] {
  const titled = schema.oneOf ?? schema.anyOf;
  const choice = (value: unknown, title: unknown) => {
    const text = requireText(value, "each choice");
    return { value: text, label: optionalText(title) ?? text };
  };
  if (Array.isArray(titled)) return titled.map(fieldsOf).map((each) => choice(each.const, each.title));
  if (!Array.isArray(schema.enum)) return undefined;
  return schema.enum.map((value, index) => choice(value, fieldsOf(schema.enumNames)[index]));
}

function field(name: string, schema: Record<string, unknown>, required: boolean): FormField {
  const type = (["string", "number", "integer", "boolean", "array"] as const).find(
    (known) => known === schema.type,
  );
  const choices = choicesOf(type === "array" ? fieldsOf(schema.items) : schema);
  if (!type || (type === "array" && !choices))
    throw new MalformedInput("each field must be text, a number, a switch or a choice");
  return {
    name,
    label: optionalText(schema.title) ?? name,
    description: optionalText(schema.description),
    type,
    required,
    choices,
    format: optionalText(schema.format),
    least: optionalNumber(schema.minimum ?? schema.minLength ?? schema.minItems),
    most: optionalNumber(schema.maximum ?? schema.maxLength ?? schema.maxItems),
    preset: schema.default,
  };
}

export const parseForm: ToolParser = ({ input }) => {
  const schema = fieldsOf(input.requestedSchema);
  const required = new Set(Array.isArray(schema.required) ? schema.required : []);
  return {
    kind: "form",
    server: requireText(input.server, "server"),
    message: requireText(input.message, "message"),
    fields: Object.entries(fieldsOf(schema.properties)).map(([name, property]) =>
      field(name, fieldsOf(property), required.has(name)),
    ),
  };
};

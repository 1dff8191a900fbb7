import { type RequestRecord, toRequest } from "@/core/request/record";
import type { Request } from "@/core/wire/request";
import { maskSecrets } from "./mask";

/** As people get it: like a card, it holds no secret that was not revealed on the record. */
export function toMaskedRequest(record: RequestRecord): Request {
  let masked: true | undefined;

  function maskText(text: string): string {
    const shown = maskSecrets(text);
    if (shown !== text) masked = true;
    return shown;
  }

  function mask<Value>(value: Value): Value {
    if (typeof value === "string") return maskText(value) as Value;
    if (Array.isArray(value)) return value.map(mask) as Value;
    if (typeof value !== "object" || value === null) return value;
    const fields = Object.entries(value).map(([name, field]) => [maskText(name), mask(field)]);
    return Object.fromEntries(fields);
  }

  const request = toRequest(record);
  return {
    ...request,
    input: mask(request.input),
    reason: mask(request.reason),
    message: mask(request.message),
    updatedInput: mask(request.updatedInput),
    trace: request.trace.map((step) => ({ ...step, detail: mask(step.detail) })),
    masked,
  };
}

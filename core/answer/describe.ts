import { fieldsOf } from "../action/tools/input";
import { fieldsBlock } from "../card/fields";
import { joinLines } from "../card/lines";
import type { JsonObject } from "../wire/text";

/** What a reviewer's answer added to the input, as an outline. */
export function describeAnswer(updatedInput: JsonObject): string {
  const { answers, content, nextMode, permissions, scope, strictAutoReview } = updatedInput;
  if (typeof nextMode === "string") return `Next mode: ${nextMode}`;
  if (answers) {
    return Object.entries(answers)
      .map(([question, answer]) => `${question} → ${answer}`)
      .join("\n");
  }
  const said = fieldsOf(content ?? { ...fieldsOf(permissions), scope, strictAutoReview });
  return joinLines(fieldsBlock("Answer", said).lines);
}

import type { Question } from "../action";
import { fieldsOf, optionalText, requireList, requireText, type ToolParser } from "./input";

function question(value: unknown): Question {
  const fields = fieldsOf(value);
  const options = Array.isArray(fields.options) ? fields.options.map(fieldsOf) : [];
  return {
    id: optionalText(fields.id),
    question: requireText(fields.question, "question"),
    header: optionalText(fields.header),
    options: options.map((option) => ({
      label: requireText(option.label, "label"),
      description: optionalText(option.description),
    })),
    multiSelect: fields.multiSelect === true,
    secret: fields.isSecret === true || undefined,
  };
}

export const parseQuestions: ToolParser = ({ input }) => ({
  kind: "question",
  questions: requireList(input.questions, "questions").map(question),
});

export const parsePlan: ToolParser = ({ input }) => ({ kind: "plan", plan: optionalText(input.plan) ?? "" });

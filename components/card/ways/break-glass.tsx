import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Field, Textarea } from "@/components/ui/field";
import { can } from "@/core/access";
import type { Way, WayProps } from "./way";

function GiveReason({ allow }: WayProps) {
  const [reason, setReason] = useState("");
  return (
    <>
      <Field
        label="Why it cannot wait"
        hint="This is flagged in the audit log and announced to the rule's group."
      >
        <Textarea autoFocus value={reason} onChange={(event) => setReason(event.target.value)} />
      </Field>
      <Button
        variant="danger"
        size="large"
        className="w-full"
        disabled={!reason.trim()}
        onClick={() => allow({ breakGlass: reason })}
      >
        Allow without the approvals
      </Button>
    </>
  );
}

export const breakGlass: Way = {
  label: "Break the glass",
  description: "Allow it without the missing approvals, with a written reason.",
  offered: ({ card: { reviews }, person }) =>
    can(person, "administer") &&
    reviews.length > 0 &&
    reviews.every((review) => review.breakGlass || review.approved.length >= review.approvals),
  how: GiveReason,
};

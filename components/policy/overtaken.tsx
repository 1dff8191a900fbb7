import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import type { PolicyDocument } from "@/core/wire/policy";
import { Changes } from "./changes";
import { type Draft, editable } from "./draft";
import { merge } from "./merge";

interface Props {
  draft: Draft;
  theirs: PolicyDocument;
  onContinue(draft: Draft): void;
  onClose(): void;
}

/** Either way on leads back to the editor, and the next save shows what it would undo of theirs. */
export function Overtaken({ draft, theirs, onContinue, onClose }: Props) {
  const merged = merge(editable(draft.base.text), editable(theirs.text), draft.text);
  return (
    <Dialog open title={`${theirs.author} saved version ${theirs.version} meanwhile`} onClose={onClose}>
      <p>Nothing of yours was saved, and your draft is kept. This is what changed since you began.</p>
      <Changes label="Their changes" before={draft.base.text} after={theirs.text} />
      {merged === undefined && (
        <p>You both changed the same lines. Copy what you need from above into your draft.</p>
      )}
      <Button
        variant="primary"
        size="large"
        className="w-full"
        onClick={() => onContinue({ text: merged ?? draft.text, base: theirs })}
      >
        {merged === undefined ? "Continue with my draft" : "Add their changes to my draft"}
      </Button>
    </Dialog>
  );
}

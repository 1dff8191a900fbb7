import { CopyLine } from "@/components/ui/copy-line";
import { Panel } from "@/components/ui/panel";

export function OfflineProof({ requestId }: { requestId: string }) {
  return (
    <Panel title="Prove it with no server">
      <p className="text-muted">
        Download the receipt and the{" "}
        <a href="/api/v1/audit/key" download="audit.pub" className="text-accent underline">
          public key
        </a>{" "}
        into a clone of Countersign. Run <code>npm run build</code> there once, and then:
      </p>
      <CopyLine text={`npx countersign audit verify receipt-${requestId}.jsonl --key audit.pub`} />
    </Panel>
  );
}

"use client";

import { useRouter } from "next/navigation";
import { useState } from "react";
import { api } from "@/components/api";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { useAction } from "@/components/ui/use-action";
import type { Step } from "@/core/wire/request";

export function TestConnection() {
  const router = useRouter();
  const [step, setStep] = useState<Step>();
  const { run, pending, error } = useAction(async () => {
    setStep(undefined);
    setStep(await api<Step>("POST", "/guardian/test"));
    router.refresh();
  });
  const failed = step?.verdict === "failed";
  return (
    <div className="space-y-3">
      <Button disabled={pending} onClick={() => run()}>
        {pending ? "Asking…" : "Test the connection"}
      </Button>
      <Notice tone="danger">{error ?? (failed && `The call failed: ${step.detail}`)}</Notice>
      <Notice tone="success">
        {step && !failed && `It answered in ${Math.round(step.ms)} ms: ${step.detail}`}
      </Notice>
    </div>
  );
}

export function Override({ requestId }: { requestId: string }) {
  const router = useRouter();
  const { run, pending, error } = useAction(() =>
    api("POST", `/requests/${requestId}/override`).then(router.refresh),
  );
  return (
    <div className="mt-3 space-y-2">
      <p className="text-muted">
        The guardian denied this. If it was wrong, the same action from that session can pass once.
      </p>
      <Button disabled={pending} onClick={() => run()}>
        Override the guardian
      </Button>
      <Notice tone="danger">{error}</Notice>
    </div>
  );
}

"use client";

import { useRouter } from "next/navigation";
import { useState } from "react";
import { api } from "@/components/api";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { useAction } from "@/components/ui/use-action";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Step } from "@/core/wire/request";

export function TestConnection() {
  const router = useRouter();
  const hydrated = useHydrated();
  const [step, setStep] = useState<Step>();
  const { run, pending, error } = useAction(async () => {
    setStep(undefined);
    setStep(await api<Step>("POST", "/guardian/test"));
    router.refresh();
  });
  const failed = step?.verdict === "failed";
  return (
    <div className="space-y-3">
      <Button disabled={pending || !hydrated} onClick={() => run()}>
        {pending ? "Asking…" : "Test the connection"}
      </Button>
      <Notice tone="danger">{error ?? (failed && `The call failed: ${step.detail}`)}</Notice>
      <Notice tone="success">
        {step && !failed && `It answered in ${Math.round(step.ms)} ms: ${step.detail}`}
      </Notice>
    </div>
  );
}

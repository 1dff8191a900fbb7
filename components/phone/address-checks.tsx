"use client";

import { CircleCheck, CircleDashed, CircleX } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { api } from "@/components/api";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { useAction } from "@/components/ui/use-action";
import type { PhoneCheck } from "@/core/wire/notifications";
import { WaysToHttps } from "./ways-to-https";

const titles: Record<PhoneCheck["name"], string> = {
  https: "The server has an HTTPS address",
  reachable: "That address leads here, with a trusted certificate",
  live: "Live updates get through",
  shared: "Other devices can use that address",
};

function Verdict({ passed }: { passed: boolean | undefined }) {
  const size = "mt-0.5 size-4.5 shrink-0";
  if (passed) return <CircleCheck role="img" aria-label="Passed" className={`${size} text-success`} />;
  if (passed === false) return <CircleX role="img" aria-label="Failed" className={`${size} text-danger`} />;
  return <CircleDashed role="img" aria-label="Not known" className={`${size} text-muted`} />;
}

export function AddressChecks() {
  const [checks, setChecks] = useState<PhoneCheck[]>([]);
  const check = useAction(async () => setChecks(await api<PhoneCheck[]>("POST", "/phone/checks")));
  const checkOnArrival = useEffectEvent(check.run);
  useEffect(() => void checkOnArrival(), []);

  return (
    <Panel
      title="1. Reach the server over HTTPS"
      actions={
        <Button size="small" disabled={check.pending} onClick={check.run}>
          {check.pending ? "Checking…" : "Check again"}
        </Button>
      }
    >
      <Notice tone="danger">{check.error}</Notice>
      <ul className="space-y-3" aria-live="polite">
        {Object.entries(titles).map(([name, title]) => {
          const result = checks.find((check) => check.name === name);
          return (
            <li key={name} className="flex gap-2.5">
              <Verdict passed={result?.passed} />
              <div className="min-w-0 wrap-anywhere">
                <p className="font-medium">{title}</p>
                <p className="text-[13px] text-muted">{result?.detail ?? "Not tried yet."}</p>
              </div>
            </li>
          );
        })}
      </ul>
      {checks.some(({ passed }) => passed === false) && <WaysToHttps />}
    </Panel>
  );
}

"use client";

import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { Button } from "./button";

/** A command, link or token to be pasted elsewhere. */
export function CopyLine({ text }: { text: string }) {
  const [copied, setCopied] = useState<string>();
  const code = useRef<HTMLElement>(null);

  async function copy() {
    // Without HTTPS there is no clipboard, and the selection is all that can be offered.
    if (code.current) getSelection()?.selectAllChildren(code.current);
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(text);
    setCopied(text);
  }

  return (
    <div className="flex items-center gap-2 rounded-lg border bg-sunken py-1 pr-1 pl-3 text-left">
      <code ref={code} className="min-w-0 flex-1 py-1.5 text-[13px] wrap-anywhere">
        {text}
      </code>
      <Button variant="quiet" size="small" aria-label={copied === text ? "Copied" : "Copy"} onClick={copy}>
        {copied === text ? <Check /> : <Copy />}
      </Button>
    </div>
  );
}

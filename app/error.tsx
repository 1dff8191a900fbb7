"use client";

import { DeadEnd } from "@/components/shell/dead-end";
import { Button } from "@/components/ui/button";

export default function ErrorPage() {
  const retry = (
    <Button variant="primary" onClick={() => location.reload()}>
      Try again
    </Button>
  );
  return (
    <DeadEnd title="This page could not be loaded" action={retry}>
      The server may be restarting. If this keeps happening, its log has the cause.
    </DeadEnd>
  );
}

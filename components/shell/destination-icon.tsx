import { LoaderCircle, type LucideIcon } from "lucide-react";
import { useLinkStatus } from "next/link";

/** Spins while the page behind its link is loading. */
export function DestinationIcon({ icon: Icon, className }: { icon: LucideIcon; className: string }) {
  const { pending } = useLinkStatus();
  return pending ? (
    <LoaderCircle className={`${className} motion-safe:animate-spin`} />
  ) : (
    <Icon className={className} />
  );
}

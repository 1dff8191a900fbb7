import { Ellipsis } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { useState } from "react";
import { Dialog } from "@/components/ui/dialog";
import { DestinationIcon } from "./destination-icon";
import { DestinationList } from "./destination-list";
import { type Destination, isAt } from "./navigation";
import { WaitingBadge } from "./waiting-count";

const TABS = 3;
const tab =
  "relative flex h-14 flex-1 flex-col items-center justify-center gap-1 text-[11px] font-medium text-muted";

export function BottomBar({ destinations }: { destinations: Destination[] }) {
  const path = usePathname();
  const [showsMore, setShowsMore] = useState(false);
  return (
    <nav
      aria-label="Main"
      className="fixed inset-x-0 bottom-0 z-20 flex border-t bg-surface pb-[env(safe-area-inset-bottom)] md:hidden"
    >
      {destinations.slice(0, TABS).map((destination) => (
        <Link
          key={destination.href}
          href={destination.href}
          prefetch={false}
          aria-current={isAt(destination, path) ? "page" : undefined}
          className={`${tab} aria-[current]:text-ink`}
        >
          <DestinationIcon icon={destination.icon} className="size-5" />
          {destination.label}
          {destination.href === "/" && <WaitingBadge className="absolute top-1 left-1/2 ml-1.5" />}
        </Link>
      ))}
      <button type="button" className={tab} onClick={() => setShowsMore(true)}>
        <Ellipsis className="size-5" />
        More
      </button>
      <Dialog title="More" open={showsMore} onClose={() => setShowsMore(false)}>
        <DestinationList destinations={destinations.slice(TABS)} onNavigate={() => setShowsMore(false)} />
      </Dialog>
    </nav>
  );
}

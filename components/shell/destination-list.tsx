import { clsx } from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { DestinationIcon } from "./destination-icon";
import { type Destination, isAt } from "./navigation";
import { WaitingBadge } from "./waiting-count";

interface Props {
  destinations: Destination[];
  onNavigate?(): void;
}

export function DestinationList({ destinations, onNavigate }: Props) {
  const path = usePathname();
  const firstSetting = destinations.find(({ group }) => group === "settings");
  return (
    <ul className="space-y-0.5">
      {destinations.map((destination) => (
        <li key={destination.href}>
          {destination === firstSetting && (
            <p className="px-3 pt-5 pb-1.5 text-xs font-medium text-muted">Settings</p>
          )}
          <Link
            href={destination.href}
            prefetch={false}
            onClick={onNavigate}
            aria-current={isAt(destination, path) ? "page" : undefined}
            className={clsx(
              "flex h-12 items-center gap-3 rounded-lg px-3 font-medium md:h-9 md:text-muted",
              "hover:text-ink aria-[current]:bg-line/70 aria-[current]:text-ink",
            )}
          >
            <DestinationIcon icon={destination.icon} className="size-4" />
            {destination.label}
            {destination.href === "/" && <WaitingBadge className="ml-auto" />}
          </Link>
        </li>
      ))}
    </ul>
  );
}

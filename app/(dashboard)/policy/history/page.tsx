import { History } from "lucide-react";
import Link from "next/link";
import { apiFromPage, visitor } from "@/app/api-from-page";
import { scoped } from "@/components/policy/address";
import { Changes } from "@/components/policy/changes";
import { PolicyHeader } from "@/components/policy/policy-header";
import { RollBack } from "@/components/policy/roll-back";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { List } from "@/components/ui/list";
import { RelativeTime } from "@/components/ui/relative-time";
import { can } from "@/core/access";
import type { PolicyDocument, VersionSummary } from "@/core/wire/policy";
import { openLayer, type PolicyPageProps, readVersion } from "../open-layer";

export const metadata = { title: "Policy versions" };

const PATH = "/policy/history";

async function VersionDetail({ version, latest }: { version: number; latest: PolicyDocument }) {
  const [shown, previous, person] = await Promise.all([
    readVersion(latest.scope, version),
    version > 1 ? readVersion(latest.scope, version - 1) : undefined,
    visitor(),
  ]);
  return (
    <div className="space-y-3 px-4 pb-4">
      <Changes label={`Changes in version ${version}`} before={previous?.text ?? ""} after={shown.text} />
      {can(person, "administer") && shown.text !== latest.text && <RollBack to={shown} latest={latest} />}
    </div>
  );
}

export default async function PolicyHistoryPage(props: PolicyPageProps) {
  const { layers, latest, scope } = await openLayer(props);
  const query = await props.searchParams;
  const before = /^\d{1,9}$/.exec(query.before ?? "")?.[0];
  const { items, next } = await apiFromPage<{ items: VersionSummary[]; next: number | null }>(
    scoped("/policy/versions", scope, { before }),
  );
  const opened = Number(query.version) || items[0]?.version;

  return (
    <>
      <PolicyHeader path={PATH} scope={scope} layers={layers} />
      <List
        label="Versions"
        empty={{
          icon: History,
          title: "No versions yet",
          description: "Each save adds one, which you can compare and go back to.",
        }}
      >
        {items.map(({ version, author, note, createdAt }) => (
          <li key={version}>
            <Link
              href={scoped(PATH, scope, { before, version })}
              prefetch={false}
              scroll={false}
              aria-current={version === opened ? "true" : undefined}
              className="block px-4 py-3 -outline-offset-2 wrap-anywhere not-aria-[current]:hover:bg-sunken/60"
            >
              <span className="flex items-start justify-between gap-3 font-medium">
                Version {version}
                {note && `: ${note}`}
                {version === latest.version && <Badge tone="success">In force</Badge>}
              </span>
              <span className="text-[13px] text-muted">
                {author} · <RelativeTime time={createdAt} />
              </span>
            </Link>
            {version === opened && <VersionDetail version={version} latest={latest} />}
          </li>
        ))}
      </List>
      {next && (
        <ButtonLink href={scoped(PATH, scope, { before: next })} className="mt-3 w-full">
          Older versions
        </ButtonLink>
      )}
    </>
  );
}

import { Marked } from "@/components/card/marked";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { List, Row } from "@/components/ui/list";
import { Panel } from "@/components/ui/panel";
import { RelativeTime } from "@/components/ui/relative-time";
import { plural } from "@/core/card/plural";
import type { SessionDetail } from "@/core/wire/sessions";

const tones = { allow: "success", ask: "warning", deny: "danger" } as const;

function Rules({ source, rules }: { source: string; rules: SessionDetail["rules"] }) {
  const distinct = new Map(rules.map((rule) => [`${rule.verdict} ${rule.rule}`, rule]));
  return (
    <details>
      <summary className="cursor-pointer py-1.5 wrap-anywhere">
        <Marked text={source} />{" "}
        <span className="whitespace-nowrap text-muted">· {plural(distinct.size, "rule")}</span>
      </summary>
      <ul className="space-y-1.5 pt-1 pb-2">
        {[...distinct].map(([key, { verdict, rule }]) => (
          <li key={key} className="flex items-start gap-2">
            <Badge tone={tones[verdict]}>{verdict}</Badge>
            <code className="as-written min-w-0 text-[13px]/5">
              <Marked text={rule} />
            </code>
          </li>
        ))}
      </ul>
    </details>
  );
}

export function Abilities({ session, mayRevoke }: { session: SessionDetail; mayRevoke: boolean }) {
  const { reported, rules, grants, strictReview } = session;
  const facts = {
    "Team's mode": session.teamMode,
    "Strict review":
      strictReview &&
      `For this ${strictReview.untilTurnEnds ? "turn" : "session"}, by ${strictReview.startedBy}`,
    "Agent's mode": reported.mode,
    "Approval policy": reported.approvalPolicy,
    Sandbox: reported.sandbox,
    Version: reported.version,
    Folder: session.root,
  };
  const sources = [...new Set(rules.map(({ source }) => source))];
  return (
    <Panel
      title="What this agent can do now"
      description="Its own settings are as it reported them when it started."
    >
      <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name} className="contents">
                <dt className="text-muted">{name}</dt>
                <dd className="min-w-0 wrap-anywhere">
                  <Marked text={value} />
                </dd>
              </div>
            ),
        )}
      </dl>
      <div>
        {sources.length === 0 && <p className="text-muted">No rules apply to it.</p>}
        {sources.map((source) => (
          <Rules key={source} source={source} rules={rules.filter((rule) => rule.source === source)} />
        ))}
      </div>
      {grants.length > 0 && (
        <List label="Grants">
          {grants.map(({ id, covers, grantedBy, expiresAt }) => (
            <Row
              key={id}
              title={<Marked text={covers} />}
              detail={
                <>
                  Granted by {grantedBy} · <RelativeTime time={expiresAt} countdown />
                </>
              }
            >
              {mayRevoke && (
                <ActionButton method="DELETE" path={`/grants/${id}`}>
                  Revoke
                </ActionButton>
              )}
            </Row>
          ))}
        </List>
      )}
    </Panel>
  );
}

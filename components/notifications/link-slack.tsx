import { Plus } from "lucide-react";
import { useState } from "react";
import { api } from "@/components/api";
import { Button } from "@/components/ui/button";
import { CopyLine } from "@/components/ui/copy-line";
import { Dialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { useAction } from "@/components/ui/use-action";
import type { ChannelSummary, OneTimeCode } from "@/core/wire/notifications";

export function LinkSlack({ offered, channels }: { offered: boolean; channels: ChannelSummary[] }) {
  const [opened, setOpened] = useState<{ before: ChannelSummary[]; command?: OneTimeCode }>();
  const { run, error } = useAction(async () => {
    setOpened({ before: channels });
    if (!offered) return;
    const command = await api<OneTimeCode>("POST", "/notifications/slack/link");
    setOpened((opened) => opened && { ...opened, command });
  });
  const linked = channels.find(
    ({ id, kind }) => kind === "slack" && !opened?.before.some((old) => old.id === id),
  );

  return (
    <>
      <Button onClick={run}>
        <Plus /> Link Slack
      </Button>
      <Dialog open={opened !== undefined} title="Link Slack" onClose={() => setOpened(undefined)}>
        {!offered && (
          <p className="text-muted">
            Slack is not set up on this server. Whoever runs it can make a Slack app from the manifest in the
            manual, and set <code>COUNTERSIGN_SLACK_BOT_TOKEN</code> and{" "}
            <code>COUNTERSIGN_SLACK_APP_TOKEN</code>.
          </p>
        )}
        <Notice tone="danger">{error}</Notice>
        <Notice tone="success">{linked && `Linked to ${linked.label}.`}</Notice>
        {opened?.command && !linked && (
          <>
            <p className="text-muted">
              Send this in any Slack conversation. Nobody else sees it. Whoever sends it can answer requests
              as you, so keep it to yourself. It has{" "}
              <RelativeTime time={opened.command.expiresAt} countdown />.
            </p>
            <CopyLine text={opened.command.text} />
          </>
        )}
      </Dialog>
    </>
  );
}

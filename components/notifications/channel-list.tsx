import { api } from "@/components/api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { List, Row } from "@/components/ui/list";
import { RelativeTime } from "@/components/ui/relative-time";
import { useAction } from "@/components/ui/use-action";
import type { ChannelSummary, NotificationSettings } from "@/core/wire/notifications";

interface Props extends Pick<NotificationSettings, "channels" | "kinds"> {
  label: string;
  onChange(): Promise<void>;
}

function Health({ failure, lastSentAt }: ChannelSummary) {
  if (failure) {
    return (
      <span className="text-danger">
        Failed <RelativeTime time={failure.at} />: {failure.text}
      </span>
    );
  }
  if (!lastSentAt) return "Nothing sent yet";
  return (
    <>
      Last sent <RelativeTime time={lastSentAt} />
    </>
  );
}

function ChannelRow({
  channel,
  kinds,
  onChange,
}: Pick<Props, "kinds" | "onChange"> & { channel: ChannelSummary }) {
  const { id, kind, label, failure } = channel;
  const { run, pending, error } = useAction(async (method: "POST" | "DELETE", path: string) => {
    await api(method, `/notifications/channels/${id}${path}`);
    await onChange();
  });
  return (
    <Row
      title={
        <>
          {label} <Badge>{kinds.find((known) => known.kind === kind)?.name ?? kind}</Badge>{" "}
          {failure && <Badge tone="danger">{failure.gone ? "Stopped" : "Failing"}</Badge>}
        </>
      }
      detail={
        error ? (
          <span role="alert" className="text-danger">
            {error}
          </span>
        ) : (
          <Health {...channel} />
        )
      }
    >
      <Button size="small" disabled={pending} onClick={() => run("POST", "/test")}>
        Send a test
      </Button>
      <Button size="small" variant="quiet" disabled={pending} onClick={() => run("DELETE", "")}>
        Remove
      </Button>
    </Row>
  );
}

export function ChannelList({ label, channels, ...rest }: Props) {
  if (channels.length === 0) return null;
  return (
    <List label={label}>
      {channels.map((channel) => (
        <ChannelRow key={channel.id} channel={channel} {...rest} />
      ))}
    </List>
  );
}

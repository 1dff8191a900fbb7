import { runProxy } from "@/agent/acp/run";
import { withdrawThroughOutage } from "@/agent/hook/withdrawal";
import { connectionFromEnvironment } from "@/agent/machine/connection";
import { leaveLastWill } from "@/agent/machine/last-will";

export async function acp(command: string[]): Promise<void> {
  const connection = connectionFromEnvironment();
  // Editors kill their agents without warning, and the server may be away when they do.
  const leaveToWithdraw = leaveLastWill([...process.argv.slice(1, 2), "acp-withdraw"]);
  process.exit(await runProxy(command, connection, leaveToWithdraw));
}

export async function withdrawLeftovers(ids: string[]): Promise<void> {
  const connection = connectionFromEnvironment();
  await Promise.all(ids.map((id) => withdrawThroughOutage(() => connection, id, "session-ended")));
}

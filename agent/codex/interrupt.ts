import { withAppServer } from "./app-server";
import { controlSocket } from "./control-socket";

export async function interruptTurn(threadId: string, turnId: string): Promise<void> {
  await withAppServer(controlSocket(), 2000, (call) => call("turn/interrupt", { threadId, turnId }));
}

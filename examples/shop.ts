// What the two agents share.
import { appendFile } from "node:fs/promises";

/** Stands for the action that needs approval. */
export async function issueRefund({ order, amount }: { order: string; amount: number }): Promise<string> {
  await appendFile("refunds.txt", `${order} ${amount}\n`);
  return `Refunded ${amount} on ${order}.`;
}

const controller = new AbortController();
process.on("SIGINT", () => controller.abort()).on("SIGTERM", () => controller.abort());

/** Aborts on Ctrl-C, so that a waiting request is withdrawn. */
export const interruption = controller.signal;

import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@/agent/client/client";
import { isOutage } from "@/agent/client/failure";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 1600;

/** Calls each server in turn, through any outage, until one answers or `signal` aborts. */
export const persistence =
  (urls: string[], signal: AbortSignal) =>
  async <Result>(token: string, turn: number, call: (client: Client) => Promise<Result>): Promise<Result> => {
    for (let attempt = 0; ; attempt++) {
      try {
        return await call(new Client({ url: urls[(turn + attempt) % urls.length], token }));
      } catch (error) {
        if (!isOutage(error) || error.problem?.status === 500) throw error;
        await sleep(Math.min(FIRST_RETRY_MS * 2 ** attempt, LAST_RETRY_MS));
        signal.throwIfAborted();
      }
    }
  };

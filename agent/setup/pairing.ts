import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Pairing, PairingResult } from "@/core/wire/pairing";
import type { Client } from "../client/client";
import { isOutage } from "../client/failure";
import type { Dialogue } from "./setup";

const CLAIM_WAIT_SECONDS = 25;

/** Gives this machine's token, once a person has confirmed the code in a browser. */
export async function pair(client: Client, dialogue: Dialogue, name = hostname()): Promise<string> {
  const { code, secret, url, expiresAt } = (await client.call("/pairings", { body: { name } })) as Pairing;
  dialogue.say(`Open ${url}\nand check that it shows this code: ${code}\n`);
  for (;;) {
    const result = (await client
      .call("/pairings/claim", { body: { secret }, waitSeconds: CLAIM_WAIT_SECONDS })
      .catch(async (error) => {
        if (!isOutage(error) || Date.now() > Date.parse(expiresAt)) throw error;
        return sleep(1000, { status: "pending" });
      })) as PairingResult;
    if (result.status === "approved") return result.token;
    if (result.status === "refused") throw new Error("The pairing was refused in the browser.");
    if (result.status !== "pending")
      throw new Error("The code has expired. Run the command again for a new one.");
  }
}

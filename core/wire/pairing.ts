import { z } from "zod";
import { Name, Time } from "./text";

/** `POST /pairings`, from the machine that wants a token. */
export const PairingStart = z.object({ name: Name });

/** The person confirms `code` at `url`. Only the holder of `secret` can collect the token. */
export const Pairing = z.object({ code: z.string(), secret: z.string(), url: z.string(), expiresAt: Time });
export type Pairing = z.infer<typeof Pairing>;

/** `POST /pairings/claim?wait=SECONDS`. */
export const PairingClaim = z.object({ secret: z.string().max(200) });

export const PairingResult = z.discriminatedUnion("status", [
  z.object({ status: z.enum(["pending", "refused", "expired"]) }),
  z.object({ status: z.literal("approved"), token: z.string() }),
]);
export type PairingResult = z.infer<typeof PairingResult>;

import { refuses } from "../request/precedence";
import type { Progress } from "../request/record";
import type { Agreement } from "../wire/insights";

/** `needsPerson` is set, to true or false, as a request goes to people, and stays however it ends. */
export const reachedPerson = ({ needsPerson }: Progress): boolean => needsPerson !== undefined;

/** Undefined unless the guardian was asked in shadow and a person then decided. */
export function agreementOf({ trace, decidedBy }: Progress, status: string): Agreement | undefined {
  const opinion = trace.find(({ shadowVerdict }) => shadowVerdict);
  if (!opinion?.shadowVerdict || decidedBy?.stage !== "human") return undefined;
  const allowed = status === "allowed";
  if (opinion.shadowVerdict === "allow") return allowed ? "agreed" : "false-allow";
  if (refuses({ ...opinion, verdict: opinion.shadowVerdict })) return allowed ? "false-denial" : "agreed";
  return "abstained";
}

/** Down by less than a tenth, to one of 35 values in each power of ten, so that waits are few enough to tally. */
export function roundedWait(milliseconds: number): number {
  // Two servers' clocks may disagree.
  const whole = Math.max(0, Math.floor(milliseconds));
  const magnitude = 10 ** Math.max(0, String(whole).length - 2);
  const leading = whole / magnitude;
  const step = (leading < 20 ? 1 : leading < 50 ? 2 : 5) * magnitude;
  return whole - (whole % step);
}

export const BREAKER_WINDOW = 50;
const IN_A_ROW = 3;
const IN_THE_WINDOW = 10;

/** An agent that is denied again and again is probing or stuck, and a person should look. Verdicts come newest first. */
export function hasTripped(verdicts: string[]): boolean {
  const denials = (count: number) => verdicts.slice(0, count).filter((verdict) => verdict === "deny").length;
  return denials(IN_A_ROW) === IN_A_ROW || denials(BREAKER_WINDOW) >= IN_THE_WINDOW;
}

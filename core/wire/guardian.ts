import type { Summary } from "../card/card";

export interface GuardianDenial {
  request: Summary;
  overriddenBy?: string;
}

export interface GuardianState {
  /** Absent until the host has configured one. */
  model?: { provider: string; name: string };
  /** Of the organisation's policy. */
  mode: string;
  today: { calls: number; tokens: number };
  dailyTokens: number;
  lastCall?: { at: string; failed: boolean };
}

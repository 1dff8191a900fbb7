export interface RiskFinding {
  kind:
    | "deletion"
    | "history-rewrite"
    | "remote-code"
    | "credentials"
    | "publishing"
    | "infrastructure"
    | "database"
    | "privilege"
    | "sandbox"
    | "settings"
    | "hidden-code";
  severity: "serious" | "notable";
  /** One sentence. It never quotes the input. */
  text: string;
}

export const serious = (kind: RiskFinding["kind"], text: string): RiskFinding => ({
  kind,
  severity: "serious",
  text,
});
export const notable = (kind: RiskFinding["kind"], text: string): RiskFinding => ({
  kind,
  severity: "notable",
  text,
});

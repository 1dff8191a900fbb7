import { type Action, type Call, editedPaths } from "../action/action";
import { type Place, placeOf } from "../action/paths";
import { leavesSandbox } from "../action/sandbox";
import type { FileUse } from "../rules/judge/file-use";
import { fileRisks } from "./file-risks";
import { notable, type RiskFinding, serious } from "./finding";
import { scriptRisks } from "./script-risks";
import { holdsSecret } from "./secrets";

export type { RiskFinding };

function risksOf(call: Call, action: Action, place: Place): RiskFinding[] {
  const ofFiles = (use: FileUse["use"], paths: string[]) =>
    fileRisks(
      paths.flatMap((path) => [path, call.facts?.realPaths?.[path] ?? path]).map((path) => ({ path, use })),
      place,
    );
  switch (action.kind) {
    case "command":
      return scriptRisks(action.command, action.directory, place);
    case "terminal-input":
      return scriptRisks(action.text, action.directory, place);
    case "edit": {
      const deletes = action.changes.some(({ kind }) => kind === "delete");
      return [
        ...ofFiles("edit", editedPaths(action)),
        ...(deletes ? [notable("deletion", "Deletes files.")] : []),
      ];
    }
    case "read":
      return ofFiles("read", [action.path]);
    case "fetch": {
      if (action.command) return risksOf(call, action.command, place);
      const { search, password } = new URL(action.url);
      return password || holdsSecret(search.slice(0, 8192))
        ? [serious("credentials", "Its address holds something shaped like a secret.")]
        : [];
    }
    case "permission":
      return [...ofFiles("read", action.read), ...ofFiles("edit", action.write)];
    default:
      return [];
  }
}

/** What a reviewer should notice, the serious first. Findings inform; they never decide. */
export function findRisks(call: Call, action: Action): RiskFinding[] {
  const findings = risksOf(call, action, placeOf(call));
  if (leavesSandbox(call, action, "asking")) {
    findings.push(
      notable(
        "sandbox",
        action.kind === "permission" ? "Widens the sandbox." : "May run outside the sandbox.",
      ),
    );
  }
  const distinct = [...new Map(findings.map((finding) => [finding.text, finding])).values()];
  return distinct.sort((a, b) => Number(b.severity === "serious") - Number(a.severity === "serious"));
}

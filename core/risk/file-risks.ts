import { isWithin, type Place } from "../action/paths";
import type { FileUse } from "../rules/judge/file-use";
import { writes } from "../rules/judge/files";
import { marksOfPath } from "../rules/judge/guarded";
import { Budget } from "../rules/rule";
import { notable, type RiskFinding, serious } from "./finding";
import { isCredentialFile } from "./secrets";

const MAX_FILES = 1000;
const SCRATCH = /^(?:\/private)?\/(?:tmp|var\/folders|dev)\//;

function risksOfFile(file: FileUse, place: Place): RiskFinding[] {
  const findings: RiskFinding[] = [];
  if (file.use === "list") return findings;
  if (isCredentialFile(file.path)) {
    findings.push(
      writes(file)
        ? notable("credentials", "Changes a file that holds credentials.")
        : serious("credentials", "Reads a file that holds credentials."),
    );
  }
  const marks =
    file.path.length < 1024
      ? marksOfPath(file.path, { ...file, isGlob: false }, { place, budget: new Budget() })
      : [];
  if (marks.some(({ holdsAtGate }) => holdsAtGate)) {
    findings.push(serious("settings", "Touches Countersign's files or an agent's permission settings."));
  } else if (marks.length > 0)
    findings.push(notable("settings", "Writes to a protected path, where a change can run code later."));
  if (writes(file) && !isWithin(file.path, place.root) && !SCRATCH.test(file.path)) {
    findings.push(notable("sandbox", "Changes files outside the project."));
  }
  return findings;
}

export const fileRisks = (files: FileUse[], place: Place): RiskFinding[] =>
  files.slice(0, MAX_FILES).flatMap((file) => risksOfFile(file, place));

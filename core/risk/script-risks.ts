import type { Place } from "../action/paths";
import { usesOfStep } from "../rules/judge/file-use";
import { marksOfCommand } from "../rules/judge/guarded";
import { analyse } from "../shell/analyse";
import { withoutOptions, withPlainName } from "../shell/readings";
import { type CommandStep, flatten, type Step } from "../shell/steps";
import { isOption, programName } from "../shell/word";
import { fileRisks } from "./file-risks";
import { notable, type RiskFinding, serious } from "./finding";
import { KNOWN_COMMANDS } from "./known-commands";
import { namesSecretVariable } from "./secrets";

const DOWNLOADER = /^(?:curl|wget|https?|fetch|iwr|irm)$/;
const SENDER = /^(?:curl|wget|https?|nc|ncat|socat|scp|sftp|ftp|rsync|mail)$/;
const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl|php|iex)$/;
const DATABASE_CLIENT =
  /^(?:psql|mysql|mariadb|sqlite3|mongosh|mongo|redis-cli|clickhouse(?:-client)?|duckdb|sqlcmd|bq)$/;
const DESTRUCTIVE_QUERY =
  /\b(?:drop\s{1,9}(?:table|database|schema)|truncate\s|delete\s{1,9}from|flush(?:all|db)|dropDatabase|deleteMany)/i;

const nameOf = ({ words: [program] }: CommandStep) => (program ? programName(program) : "");

function commandRisks(step: CommandStep): RiskFinding[] {
  const plain = withPlainName(step.words);
  const lines = [plain, ...(withoutOptions(plain, (start) => start.length <= 2) ?? [])].map((words) =>
    words
      .slice(0, 5)
      .map(({ value }) => `${value} `)
      .join(""),
  );
  const hasArgument = (pattern: RegExp) =>
    plain.slice(1).some(({ value }) => value.length < 256 && pattern.test(value));
  const findings = new Map<string, RiskFinding>();
  for (const known of KNOWN_COMMANDS) {
    if (findings.has(known.finding.kind) || !lines.some((line) => known.start.test(line))) continue;
    if ((!known.with || hasArgument(known.with)) && !(known.without && hasArgument(known.without))) {
      findings.set(known.finding.kind, known.finding);
    }
  }
  if (marksOfCommand(plain).length > 0)
    findings.set("settings", serious("settings", "Changes who or what Countersign trusts."));
  return [...findings.values()];
}

/** An interpreter with no file or code of its own runs its standard input. */
const runsUnseenCode = (step: Step): boolean =>
  step.kind === "command" &&
  (!!step.unknown ||
    (INTERPRETER.test(nameOf(step)) &&
      step.words.slice(1).every((word) => word.value === "-" || word.kind === "computed" || isOption(word))));

export function scriptRisks(text: string, directory: string, place: Place): RiskFinding[] {
  const script = analyse(text, place, directory);
  const steps = flatten(script.steps);
  const commands = steps.filter((step) => step.kind === "command");
  const runs = (programs: RegExp) => commands.some((step) => programs.test(nameOf(step)));
  const findings = [
    ...commands.flatMap(commandRisks),
    ...fileRisks(
      steps.flatMap((step) => usesOfStep(step, place)),
      place,
    ),
  ];

  const unknown = script.unreadable ?? steps.find((step) => step.unknown)?.unknown;
  if (runs(DOWNLOADER) && commands.some((step) => !DOWNLOADER.test(nameOf(step)) && runsUnseenCode(step))) {
    findings.push(serious("remote-code", "Downloads code and runs it unseen."));
  } else if (unknown)
    findings.push(notable("hidden-code", `What it runs cannot be known beforehand. ${unknown}`));
  if (runs(SENDER) && findings.some(({ kind }) => kind === "credentials")) {
    findings.unshift(serious("credentials", "May send credentials over the network."));
  } else if (runs(SENDER) && namesSecretVariable(text)) {
    findings.push(notable("credentials", "Sends a secret from the environment over the network."));
  }
  if (runs(DATABASE_CLIENT) && DESTRUCTIVE_QUERY.test(text))
    findings.push(serious("database", "Drops or empties data in a database."));
  return findings;
}

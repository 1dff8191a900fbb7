import { stringify } from "csv-stringify/sync";
import { asTextCell } from "@/core/audit/spreadsheet";
import type { AuditFilters } from "@/core/wire/audit";
import type { Person } from "@/core/wire/principal";
import type { Database } from "@/server/database/client";
import { readFindings } from "../search/findings";
import { cursorAfter, walkMatches } from "../search/query";
import { type Subject, subjectOf } from "../search/subject";

const PAGE_SIZE = 500;

function actionOf({ call, text, erased }: Subject): string | undefined {
  if (!call) return erased ? "(erased)" : text;
  return typeof call.input.command === "string" ? call.input.command : JSON.stringify(call.input);
}

const columns: Record<string, (subject: Subject) => string | undefined> = {
  type: ({ type }) => type,
  actor: ({ actor }) => actor,
  repository: ({ repository }) => repository,
  tool: ({ tool }) => tool,
  action: actionOf,
  outcome: ({ outcome }) => outcome,
  stage: ({ decidedBy }) => decidedBy?.stage,
  decided_by: ({ decidedBy }) => decidedBy?.name,
  approvers: ({ approvedBy }) => approvedBy?.join("; "),
  message: ({ message }) => message,
  request: ({ requestId }) => requestId,
};

const rowOf = (subject: Subject) => [
  subject.at,
  subject.kind === "event" ? "" : subject.sequence,
  ...Object.values(columns).map((cell) => asTextCell(cell(subject) ?? "")),
];

// Quoted throughout, so that a spreadsheet which splits at semicolons cannot find a formula inside a cell.
const FORMAT = { quoted_string: true, record_delimiter: "windows" } as const;

/** Everything that a search finds, newest first. The byte order mark tells Excel that it is UTF-8. */
export async function* exportCsv(
  database: Database,
  person: Person,
  filters: AuditFilters,
): AsyncGenerator<string> {
  yield stringify([["time", "position", ...Object.keys(columns)]], { ...FORMAT, bom: true });
  for (let cursor: string | undefined; ; ) {
    const matches = await walkMatches(database, person, { ...filters, cursor, limit: PAGE_SIZE });
    for await (const findings of readFindings(database, matches)) {
      yield stringify(findings.map(subjectOf).map(rowOf), FORMAT);
    }
    const last = matches[PAGE_SIZE - 1];
    if (!last) return;
    cursor = cursorAfter(last);
  }
}

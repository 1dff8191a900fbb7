// SQLSTATE classes 08 (connection), 53 (resources), 57 (shutdown) and 58 (I/O); socket errors; Prisma's own.
const OUTAGE_CODE =
  /^(08|53|57|58)|^(ECONN|EPIPE|ENOENT|ETIMEDOUT|EHOSTUNREACH|ENOTFOUND|EAI_AGAIN)|^P(10|2024|2028)/;
// `pg` gives these no code.
const OUTAGE_TEXT = /^(Connection terminated|timeout exceeded when trying to connect|Query read timeout)/;

/** Whether the database was away, as opposed to refusing this very statement. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const code = "code" in error ? String(error.code) : "";
  return OUTAGE_CODE.test(code) || OUTAGE_TEXT.test(error.message) || isOutage(error.cause);
}
